@bug:k8s-137150
Feature: Empty pod-level resources do not make a pod BestEffort
  BestEffort is the class of pods with no CPU or memory requests or limits. A maintainer found that an empty "resources:
  {}" at pod level puts a pod in that class even though its container requests 100m. A quota of 0 BestEffort pods then
  refuses it. The empty block should change nothing. The fault appears in 1.34, which turns pod-level resources on by
  default. The fix is in the release notes of 1.37, which has not been tested.

  @since:1.32 @broken-in:>=1.34,<1.37
  Scenario: A pod with a request stays outside the BestEffort scope
    Given a quota "q" of pods=0 scoped to BestEffort
    When I create a pod "plain" with requests cpu=100m
    Then the request is accepted
    When I create a pod "empty" with requests cpu=100m and empty pod-level resources
    Then the request is accepted
    But with the bug it fails with "pods "empty" is forbidden: exceeded quota: q"
