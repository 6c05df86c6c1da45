@bug:k8s-89209
Feature: A rolling update needs room for one more pod

  Scenario: With no room, the rollout stalls and says why
    Given a quota "q" of pods=1
    And a deployment "w" of 1 pod with no resources
    And the next replica set of "w" is called "old"
    And the next pod of "w" is called "serving"
    And the node reports pod "serving" as Running
    When I give deployment "w" a new image
    And the next replica set of "w" is called "new"
    Then replica set "new" has a Warning event "FailedCreate" containing "exceeded quota: q, requested: pods=1, used: pods=1"
    And deployment "w" has:
      """
      status:
        conditions:
          - {type: ReplicaFailure, reason: FailedCreate}
      """
    And the project holds 1 pod
