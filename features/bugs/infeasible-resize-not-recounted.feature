@since:1.33
Feature: A resize that the node cannot make is charged as a recount would charge it
  A quota charges a pod whose resize is infeasible for what it holds, and not for what it asks. But the quota controller
  does not look at a pod when that condition comes or goes, so for up to 5 minutes the quota shows too much, or too
  little. And while the condition stands, a further resize is admitted whatever it asks for. Found by `quotaspec
  explore`. No upstream report of these is known.

  Background:
    Given a quota "q" of requests.cpu=1
    And a running pod "p" with requests cpu=100m
    And I resize container "app" of pod "p" to requests cpu=900m
    And I patch the status of pod "p" with:
      """
      conditions: [{type: PodResizePending, status: "True", reason: Infeasible}]
      """

  @broken-in:>=1.33 @cause:recount/pod-status/high
  Scenario: The room that it asked for comes back
    When I create a pod "next" with requests cpu=500m
    Then the request is accepted
    But with the bug it fails with "requested: requests.cpu=500m, used: requests.cpu=900m"

  @broken-in:>=1.33 @cause:recount/pod-status/low
  Scenario: A further resize, to five times the quota, is refused
    When I resize container "app" of pod "p" to requests cpu=5
    Then the request is refused with "exceeded quota: q"
    But with the bug it fails with "The request was accepted"
