@bug:k8s-100683 @bug:k8s-112010 @bug:k8s-112127 @bug:k8s-113787
Feature: A daemon set that gets no pods does not look healthy
  The reporter created a daemon set under a quota of 0 pods. Its pod was refused, yet its status said that it wanted 0
  pods, so nothing looked wrong. The controller stopped at the refusal, before it wrote the status. With one matching
  node, the status should show 1 pod wanted and 1 unavailable. The fault shows up to 1.25 and is gone on 1.29. The
  release notes of 1.26 and 1.27 both list a fix; 1.26 to 1.28 were not tested.

  @broken-in:<1.27 @needs:disruption
  Scenario: A daemon set under a full quota reports its missing pod
    Given a quota "q" of pods=0
    When I create a daemon set "w" on a node of its own
    Then daemon set "w" has a Warning event "FailedCreate" containing "exceeded quota: q"
    And daemon set "w" has:
      """
      status: {desiredNumberScheduled: 1, numberUnavailable: 1, observedGeneration: 1}
      """
    But with the bug it fails with "status.desiredNumberScheduled 1 0"
