Feature: Workloads under a quota
  A workload is accepted even when its pods will not fit, because the quota judges each pod as the controller creates
  it. The workload gets as many pods as there is room for, and an event says why the rest are missing.

  @covers:I1
  Scenario: A controller that wants 101 pods gets the 100 that the quota allows
    Given a quota "q" of pods=100
    When I create a replication controller "many" of 101 pods with no resources
    Then quota "q" has used pods=100
    # Not an event: older releases spend all of an object's events on the pods that it did get.
    And replication controller "many" has:
      """
      status:
        replicas: 100
        conditions:
          - {type: ReplicaFailure, reason: FailedCreate}
      """
    And the project holds 100 pods

  Scenario: Scaling a workload up and down moves the usage
    Given a quota "q" of pods=10, requests.cpu=1
    And a deployment "web" of 1 pod with requests cpu=100m
    When I scale deployment "web" to 3 pods
    Then quota "q" has used pods=3, requests.cpu=300m
    When I scale deployment "web" to 0 pods
    Then quota "q" has used pods=0, requests.cpu=0

  Scenario: Deleting a workload releases its pods
    Given a quota "q" of pods=10
    And a replica set "web" of 2 pods with no resources
    Then quota "q" has used pods=2
    When I delete replica set "web"
    Then quota "q" has used pods=0

  Scenario: A deployment is accepted when its replica set is not
    Given a quota "q" of count/replicasets.apps=0
    When I create a deployment "web" of 1 pod with no resources
    Then the request is accepted
    And deployment "web" has a Warning event "ReplicaSetCreateError" containing "exceeded quota: q"

  @covers:OCP-10033
  Scenario: A refusal that recurs is one event with a count
    Given a quota "q" of pods=0
    When I create a stateful set "db" of 1 pod with no resources
    Then stateful set "db" has one Warning event "FailedCreate" that counts the repeats

  Scenario: A rollout finishes where there is room for one more pod, and is stuck where there is none
    Given a quota "q" of pods=3
    When I create a deployment "web" of 2 pods with no resources
    Then the rollout of deployment "web" finishes
    When I give deployment "web" a new image
    Then the rollout of deployment "web" finishes
    When I set quota "q" to pods=2
    And I give deployment "web" a new image
    Then the rollout of deployment "web" is stuck with "exceeded quota: q, requested: pods=1, used: pods=2"
