@bug:k8s-124436 @bug:k8s-130060
Feature: A deadline cannot move a pod into a full scope

  @broken-in:<1.33
  Scenario: A deadline is refused when the Terminating scope has no room
    Given a quota "q" of pods=0 scoped to Terminating
    And a pod "p" with no resources
    When I set the deadline of pod "p" to 600 seconds
    Then the request is refused with "exceeded quota: q, requested: pods=1, used: pods=0, limited: pods=0"
