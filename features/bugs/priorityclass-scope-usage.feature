@bug:k8s-117676 @bug:k8s-117677
Feature: PriorityClass works as a plain scope
  The reporter listed PriorityClass under a quota's scopes, and its usage came out wrong. Each recount matched no
  pod and wrote a usage of 0, so a quota of 1 pod admitted a second. The recount should include every pod that has a
  priority class. The fault shows up to 1.25.3 and is gone on 1.29. The release notes of 1.28 list the fix; 1.26 to
  1.28 were not tested.

  @broken-in:<1.28
  Scenario: A pod with a priority class fills a quota that is added later
    Given a priority class "high"
    And a pod "one" with priority class "high"
    And a quota "q" of pods=1 scoped to PriorityClass
    When I create a pod "two" with priority class "high"
    Then the request is refused with "exceeded quota: q, requested: pods=1, used: pods=1, limited: pods=1"
    But with the bug it fails with "The request was accepted"
    And quota "q" has used pods=1
