@bug:k8s-124436 @bug:k8s-130060
Feature: A deadline moves a pod's usage to the Terminating scope

  @broken-in:<1.33 @covers:K20
  Scenario: Usage follows a pod that is given a deadline
    Given a quota "short" of pods=5 scoped to Terminating
    And a quota "long" of pods=5 scoped to NotTerminating
    And a pod "p" with no resources
    When I set the deadline of pod "p" to 600 seconds
    Then quota "short" has used pods=1
    And quota "long" has used pods=0
