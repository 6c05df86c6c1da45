@bug:k8s-135411 @bug:k8s-138148
Feature: The Terminating scope means "has a deadline", not "is being deleted"
  Two reports expect a pod that is being deleted to count in the Terminating scope, as the name suggests. It stays in
  NotTerminating. This is by design: both the original proposal and the documentation define Terminating as having a
  deadline (activeDeadlineSeconds), and deletion sets none. The reports, of 2025 and 2026, are open and not yet triaged.
  Patches to change the meaning were closed unmerged.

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
