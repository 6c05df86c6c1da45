Feature: Claims and storage
  A quota can limit the number of claims and the storage that they request, in total or for one class. A limit range can
  bound the size of a single claim.

  @covers:K9 @covers:O3
  Scenario: A claim is charged, blocks one more, and is released
    Given a quota "q" of persistentvolumeclaims=1, requests.storage=10Gi
    When I create a claim "data" of 1Gi
    Then quota "q" has used persistentvolumeclaims=1, requests.storage=1Gi
    When I create a claim "over" of 1Gi
    Then the request is refused with "requested: persistentvolumeclaims=1"
    When I delete claim "data"
    Then quota "q" has used persistentvolumeclaims=0, requests.storage=0

  @covers:OCP-14173
  Scenario: Claims cannot add up to more than the quota
    Given a quota "q" of requests.storage=5Gi
    And a claim "one" of 3Gi
    When I create a claim "two" of 3Gi
    Then the request is refused with "requested: requests.storage=3Gi, used: requests.storage=3Gi, limited: requests.storage=5Gi"
    When I create a claim "two" of 2048Mi
    Then the request is accepted

  @covers:OCP-11660 @covers:OCP-11389
  Scenario: A new quota counts the claims that exist, and blocks more if they exceed it
    Given a claim "one" of 3Gi
    And a claim "two" of 3Gi
    When I create a quota "q" of persistentvolumeclaims=5, requests.storage=5Gi
    Then quota "q" has used persistentvolumeclaims=2, requests.storage=6Gi
    When I create a claim "three" of 1Mi
    Then the request is refused with "used: requests.storage=6Gi, limited: requests.storage=5Gi"

  @covers:K10 @covers:OCP-14382
  Scenario Outline: A class has its own budget of <resource>
    Given a quota "q" of ${namespace}-gold.storageclass.storage.k8s.io/<resource>=<hard>
    And a claim "first" of 2Gi in class "gold"
    When I create a claim "second" of 2Gi in class "gold"
    Then the request is refused with "gold.storageclass.storage.k8s.io/<resource>=<hard>"
    When I create a claim "other" of 2Gi in class "bronze"
    Then the request is accepted
    When I delete claim "first"
    Then quota "q" has used ${namespace}-gold.storageclass.storage.k8s.io/<resource>=0

    Examples:
      | resource               | hard |
      | persistentvolumeclaims | 1    |
      | requests.storage       | 2Gi  |

  @covers:OCP-9923
  Scenario Outline: A claim of <size> is outside the limit range
    Given a limit range "sizes" with:
      | type                  | resource | min | max |
      | PersistentVolumeClaim | storage  | 1Gi | 5Gi |
    When I create a claim "data" of <size>
    Then the request is refused with "<bound>, but request is <size>"

    Examples:
      | size  | bound                                                  |
      | 600Mi | minimum storage usage per PersistentVolumeClaim is 1Gi |
      | 6Gi   | maximum storage usage per PersistentVolumeClaim is 5Gi |

  @since:1.34 @covers:K17
  Scenario: A second claim of an attributes class is refused until the first is deleted
    Given a quota "q" of persistentvolumeclaims=1 scoped to VolumeAttributesClass In gold
    And a claim "one" of 1Gi with attributes class "gold"
    When I create a claim "two" of 1Gi with attributes class "gold"
    Then the request is refused with "exceeded quota: q"
    When I delete claim "one"
    Then quota "q" has used persistentvolumeclaims=0

  @since:1.34 @needs:disruption @covers:K18
  Scenario: A claim that changes its attributes class counts in both until the change is done
    Given a quota "gold" of persistentvolumeclaims=1 scoped to VolumeAttributesClass In gold
    And a quota "silver" of persistentvolumeclaims=1 scoped to VolumeAttributesClass In silver
    And a bound claim "data" of 1Gi with attributes class "gold"
    When I patch claim "data" with:
      """
      spec: {volumeAttributesClassName: "${namespace}-silver"}
      """
    Then quota "silver" has used persistentvolumeclaims=1
    And quota "gold" has used persistentvolumeclaims=1
    When I patch the status of claim "data" with:
      """
      status: {currentVolumeAttributesClassName: "${namespace}-silver"}
      """
    Then quota "gold" has used persistentvolumeclaims=0

  @needs:disruption
  Scenario: Growth of a claim is charged, and a dry run of it is not
    Given a quota "q" of requests.storage=5Gi
    And a bound claim "data" of 1Gi in class "gold"
    When I dry-run a patch of claim "data" with:
      """
      spec: {resources: {requests: {storage: 4Gi}}}
      """
    Then the request is accepted
    And quota "q" has used requests.storage=1Gi
    When I patch claim "data" with:
      """
      spec: {resources: {requests: {storage: 3Gi}}}
      """
    Then quota "q" has used requests.storage=3Gi

  @since:1.34 @needs:disruption
  Scenario: A claim cannot grow past the quota of its attributes class
    Given a quota "q" of requests.storage=2Gi scoped to VolumeAttributesClass In fast
    And a bound claim "data" of 1Gi in class "gold" with attributes class "fast"
    When I patch claim "data" with:
      """
      spec: {resources: {requests: {storage: 3Gi}}}
      """
    Then the request is refused with "exceeded quota: q, requested: requests.storage=2Gi, used: requests.storage=1Gi"
