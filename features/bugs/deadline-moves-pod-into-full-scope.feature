@bug:k8s-124436 @bug:k8s-130060
Feature: A deadline cannot move a pod into a full scope
  A quota scoped to Terminating counts the pods that have a deadline (activeDeadlineSeconds). The reporter gave a
  deadline to an existing pod, and the quota took no notice of the edit. So a pod could enter the scope even when its
  quota allowed 0 pods. The edit should be refused, as a new pod with a deadline would be. The fault shows from 1.17 to
  1.32, and is fixed in 1.33.

  @broken-in:<1.33 @cause:hard-limit/pod-deadline
  Scenario: A deadline is refused when the Terminating scope has no room
    Given a quota "q" of pods=0 scoped to Terminating
    And a pod "p" with no resources
    When I set the deadline of pod "p" to 600 seconds
    Then the request is refused with "exceeded quota: q, requested: pods=1, used: pods=0, limited: pods=0"
    But with the bug it fails with "The request was accepted"
