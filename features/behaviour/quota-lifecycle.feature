Feature: A quota's own life: status, edits and deletion
  A quota's status shows its limits and what is in use, including objects that are older than the quota. Editing or
  deleting a quota changes what is admitted from then on, and leaves existing objects alone.

  @conformance @covers:K1 @covers:I12
  Scenario: A new quota shows its limits with nothing used
    When I create a quota "q" of pods=5, services=10, requests.cpu=1, requests.memory=500Mi, resourcequotas=1
    Then quota "q" shows:
      | resource        | used | hard  |
      | pods            | 0    | 5     |
      | services        | 0    | 10    |
      | requests.cpu    | 0    | 1     |
      | requests.memory | 0    | 500Mi |
      | resourcequotas  | 1    | 1     |

  @conformance @covers:K14 @covers:OCP-11566
  Scenario: A quota is updated, and then deleted
    Given a quota "q" of cpu=1, memory=500Mi
    When I set quota "q" to cpu=2, memory=1Gi
    Then quota "q" shows:
      | resource | used | hard |
      | cpu      | 0    | 2    |
      | memory   | 0    | 1Gi  |
    When I delete quota "q"
    Then quota "q" does not exist

  @conformance @covers:K15 @covers:I14
  Scenario: Quotas are patched, listed by label and deleted as a collection
    Given a quota "one" of pods=1
    And a quota "two" of pods=2
    And a quota "other" of pods=3
    When I label quota "one" with "set=${namespace}"
    And I label quota "two" with "set=${namespace}"
    Then listing quotas labelled "set=${namespace}" across projects gives "one, two"
    When I delete the quotas labelled "set=${namespace}"
    Then quota "one" does not exist
    And quota "two" does not exist
    And quota "other" has used pods=0

  @covers:K16
  Scenario: A write to the status leaves the spec alone, and a recount undoes it
    Given a quota "q" of pods=5
    When I patch the status of quota "q" with:
      """
      spec: {hard: {pods: 9}}
      status: {used: {pods: 3}}
      """
    Then quota "q" has:
      """
      spec: {hard: {pods: 5}}
      status: {used: {pods: 3}}
      """
    When I set quota "q" to services=1
    Then quota "q" has used pods=0

  @slow @timeout:360 @covers:K16
  Scenario: The periodic recount undoes a write to the status
    Given a quota "q" of pods=5
    When I patch the status of quota "q" with:
      """
      status: {used: {pods: 3}}
      """
    Then quota "q" has used pods=0

  @covers:I13
  Scenario: A limit that is added is counted, and one that is removed leaves the status
    Given a ClusterIP service "web"
    And a quota "q" of pods=5
    When I set quota "q" to services=3
    Then quota "q" has used pods=0, services=1
    When I remove "pods" from quota "q"
    Then quota "q" has:
      """
      status: {hard: {pods: null, services: 3}, used: {pods: null, services: 1}}
      """

  @covers:OCP-11247
  Scenario: A new quota counts what is already there
    Given a pod "one" with requests cpu=100m, memory=64Mi
    And a pod "two" with requests cpu=250m, memory=1Gi
    When I create a quota "q" of pods=5, cpu=1, memory=2Gi
    Then quota "q" has used pods=2, cpu=350m, memory=1088Mi

  @covers:OCP-10706
  Scenario: A quota below present use is accepted, and blocks more
    Given a pod "one" with requests cpu=500m
    When I create a quota "q" of cpu=200m
    Then the request is accepted
    When I create a pod "two" with requests cpu=1m
    Then the request is refused with "requested: cpu=1m, used: cpu=500m, limited: cpu=200m"

  Scenario: Raising a quota admits what it refused
    Given a quota "q" of pods=0
    When I create a pod "p" with no resources
    Then the request is refused
    When I set quota "q" to pods=1
    And I create a pod "p" with no resources
    Then the request is accepted

  Scenario: Deleting a quota admits what it refused
    Given a quota "q" of pods=0
    When I create a pod "p" with no resources
    Then the request is refused with "exceeded quota: q"
    When I delete quota "q"
    And I create a pod "p" with no resources
    Then the request is accepted

  @covers:I5
  Scenario: Two quotas are both charged, and the tighter one refuses
    Given a quota "loose" of pods=5
    And a quota "tight" of pods=1
    And a pod "one" with no resources
    When I create a pod "two" with no resources
    Then the request is refused with "exceeded quota: tight"
    And quota "loose" has used pods=1
    And quota "tight" has used pods=1

  Scenario: A quota can limit the number of quotas
    Given a quota "only" of resourcequotas=1
    When I create a quota "second" of pods=1
    Then the request is refused with "exceeded quota: only, requested: resourcequotas=1"

  @covers:I4
  Scenario: A dry run is checked, and not charged
    Given a quota "q" of requests.cpu=1
    When I dry-run a pod "big" with requests cpu=2
    Then the request is refused with "exceeded quota: q"
    When I dry-run a pod "small" with requests cpu=1
    Then the request is accepted
    And quota "q" has used requests.cpu=0

  @needs:impersonation @covers:OCP-12700
  Scenario: A project admin is held to the quota, and may not change it
    Given a quota "q" of pods=0
    And I act as the project admin
    When I set quota "q" to pods=10
    Then the request is denied for lack of permission
    When I create a pod "p" with no resources
    Then the request is refused with "exceeded quota: q"
