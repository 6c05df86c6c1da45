@bug:k8s-135411 @bug:k8s-138148
Feature: The Terminating scope means "has a deadline", not "is being deleted"
  That is the documented meaning, which the reports dispute.

  @needs:disruption
  Scenario: A pod that is being deleted stays in NotTerminating after a recount
    Given a quota "short" of pods=5 scoped to Terminating
    And a quota "long" of pods=5 scoped to NotTerminating
    And a pod "p" with node "absent" and a grace period of 600 seconds
    When I delete pod "p"
    And I set quota "short" to pods=6
    And I set quota "long" to pods=6
    Then pod "p" has:
      """
      metadata: {deletionGracePeriodSeconds: 600}
      """
    And quota "short" has used pods=0
    And quota "long" has used pods=1
