@bug:k8s-117676 @bug:k8s-117677
Feature: PriorityClass works as a plain scope
  Listed under scopes and not in a selector, it matched no pod when the controller counted.

  @broken-in:<1.29
  Scenario: A pod with a priority class fills a quota that is added later
    Given a priority class "high"
    And a pod "one" with priority class "high"
    And a quota "q" of pods=1 scoped to PriorityClass
    When I create a pod "two" with priority class "high"
    Then the request is refused with "exceeded quota: q, requested: pods=1, used: pods=1, limited: pods=1"
    And quota "q" has used pods=1
