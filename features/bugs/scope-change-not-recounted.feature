Feature: Widening a quota's scope counts the pods that it now covers
  A quota of 1 pod covers one priority class, and the project has a pod of no class. When the scope selector is removed,
  that pod should be counted, and a second one refused. Usage stays at 0 until the next recount, up to 5 minutes later,
  so the quota admits 2 pods. Found by `quotaspec explore`. No upstream report of it is known.

  @broken-in:>=1.17 @cause:recount/quota-scope
  Scenario: A plain pod is counted once the selector is gone
    Given a quota "q" of pods=1 scoped to PriorityClass In high
    And a pod "one" with no resources
    When I patch quota "q" with:
      """
      spec: {scopeSelector: null}
      """
    And I create a pod "two" with no resources
    Then the request is refused with "exceeded quota: q, requested: pods=1, used: pods=1"
    But with the bug it fails with "The request was accepted"
