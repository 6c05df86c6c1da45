@bug:k8s-124436 @bug:k8s-130060
Feature: A deadline moves a pod's usage to the Terminating scope
  The reporter had one quota scoped to Terminating, for pods with a deadline, and one scoped to NotTerminating. After an
  existing pod was given a deadline, NotTerminating still showed 1 pod and Terminating 0, until the next recount. The
  charge should move with the pod, so that they show 0 and 1. The fault shows from 1.17 to 1.32, and is fixed in 1.33.

  @broken-in:<1.33 @covers:K20 @cause:recount/pod-deadline/high @cause:recount/pod-deadline/low
  Scenario: Usage follows a pod that is given a deadline
    Given a quota "short" of pods=5 scoped to Terminating
    And a quota "long" of pods=5 scoped to NotTerminating
    And a pod "p" with no resources
    When I set the deadline of pod "p" to 600 seconds
    Then quota "short" has used pods=1
    But with the bug it fails with "pods 1 0"
    And quota "long" has used pods=0
