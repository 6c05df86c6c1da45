@bug:k8s-89209
Feature: A rolling update needs room for one more pod
  The reporter changed the image of a deployment of 1 pod under a quota of 1 pod. The new pod was refused, and the
  rollout stalled. This is by design: with one replica, a rolling update by default starts the new pod before it stops
  the old one, so it needs room for 2. The old pod stays, and an event and a ReplicaFailure condition say why. The
  report is closed, and every release from 1.17 to 1.34 behaves so.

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
