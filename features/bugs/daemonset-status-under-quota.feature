@bug:k8s-100683 @bug:k8s-112010 @bug:k8s-112127 @bug:k8s-113787
Feature: A daemon set that gets no pods does not look healthy
  It used to report that it wanted none.

  @broken-in:<1.29 @needs:disruption
  Scenario: A daemon set under a full quota reports its missing pod
    Given a quota "q" of pods=0
    When I create a daemon set "w" on a node of its own
    Then daemon set "w" has a Warning event "FailedCreate" containing "exceeded quota: q"
    And daemon set "w" has:
      """
      status: {desiredNumberScheduled: 1, numberUnavailable: 1, observedGeneration: 1}
      """
