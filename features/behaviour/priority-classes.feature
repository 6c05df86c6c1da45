Feature: Quotas on priority classes
  A quota can select pods by their priority class, which gives one class or several a budget of their own. Pods that it
  does not select are neither charged nor refused.

  Background:
    Given a priority class "high"
    And a priority class "low"

  @covers:K21 @covers:K22 @covers:I15
  Scenario: A pod of the class is charged, blocks a second, and is released
    Given a quota "q" of pods=1 scoped to PriorityClass In high
    When I create a pod "one" with priority class "high"
    Then quota "q" has used pods=1
    When I create a pod "two" with priority class "high"
    Then the request is refused with "exceeded quota: q"
    When I delete pod "one"
    Then quota "q" has used pods=0

  @covers:K23 @covers:K25 @covers:K26 @covers:I15
  Scenario Outline: PriorityClass <selector> charges <charge> for a pod of the class <class>
    Given a quota "q" of pods=5 scoped to PriorityClass <selector>
    When I create a pod "p" with priority class "<class>"
    Then quota "q" has used pods=<charge>

    Examples:
      | selector     | class | charge |
      | In high      | low   | 0      |
      | NotIn high   | high  | 0      |
      | NotIn high   | low   | 1      |
      | Exists       | high  | 1      |
      | DoesNotExist | high  | 0      |

  @covers:K24 @covers:I16
  Scenario: Two classes share one budget
    Given a quota "q" of pods=2 scoped to PriorityClass In high, low
    And a pod "one" with priority class "high"
    And a pod "two" with priority class "low"
    When I create a pod "three" with priority class "low"
    Then the request is refused with "used: pods=2, limited: pods=2"

  @covers:K27 @covers:I17
  Scenario: A class has its own budget of CPU and memory
    Given a quota "q" of requests.cpu=1, requests.memory=1Gi, limits.cpu=3 scoped to PriorityClass In high
    When I create a pod "one" with requests cpu=1, memory=1Gi and limits cpu=2 and priority class "high"
    Then quota "q" has used requests.cpu=1, requests.memory=1Gi, limits.cpu=2
    When I create a pod "two" with limits cpu=100m, memory=1Mi and priority class "high"
    Then the request is refused with "requested: requests.cpu=100m,requests.memory=1Mi"
