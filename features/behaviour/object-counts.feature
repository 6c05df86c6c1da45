Feature: Counting objects
  A quota can limit how many objects of a kind a project holds. Each one is charged when it is created and released when
  it is deleted, and one more than the limit is refused.

  @conformance @covers:K3 @covers:K5
  Scenario Outline: A <kind> is charged, blocks one more, and is released
    Given the project is filled up to 9 <kind>s
    And a quota "q" of <key>=10
    When I create a <kind> "mine"
    Then quota "q" has used <key>=10
    When I create a <kind> "over"
    Then the request is refused with "exceeded quota: q, requested: <key>=1"
    When I delete <kind> "mine"
    Then quota "q" has used <key>=9

    Examples:
      | kind       | key        |
      | secret     | secrets    |
      | config map | configmaps |

  Scenario Outline: A <workload> is charged to <key>, blocks one more, and is released
    Given a quota "q" of <key>=1
    When I create a <workload> "mine" of 0 pods with no resources
    Then quota "q" has used <key>=1
    When I create a <workload> "over" of 0 pods with no resources
    Then the request is refused with "exceeded quota: q, requested: <key>=1"
    When I delete <workload> "mine"
    Then quota "q" has used <key>=0

    @conformance @covers:K6 @covers:K7
    Examples:
      | workload               | key                    |
      | replication controller | replicationcontrollers |
      | replica set            | count/replicasets.apps |

    Examples:
      | workload     | key                     |
      | stateful set | count/statefulsets.apps |
      | job          | count/jobs.batch        |

  Scenario: Service accounts can be counted
    Given the project is filled up to 5 service accounts
    And a quota "q" of count/serviceaccounts=5
    When I create a service account "over"
    Then the request is refused with "used: count/serviceaccounts=5"

  @since:1.34 @covers:K8
  Scenario: A resource claim and its devices are charged and released
    Given a quota "q" of count/resourceclaims.resource.k8s.io=1, gpu.deviceclass.resource.k8s.io/devices=4
    When I create the objects in "two-devices.yaml"
    Then quota "q" has used count/resourceclaims.resource.k8s.io=1, gpu.deviceclass.resource.k8s.io/devices=2
    When I delete resource claim "two-devices"
    Then quota "q" has used count/resourceclaims.resource.k8s.io=0, gpu.deviceclass.resource.k8s.io/devices=0

  Scenario: A kind that has no sentence of its own is counted too
    Given a quota "q" of count/networkpolicies.networking.k8s.io=5
    And these objects:
      """
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: closed}
      spec: {podSelector: {}}
      """
    Then quota "q" has used count/networkpolicies.networking.k8s.io=1
