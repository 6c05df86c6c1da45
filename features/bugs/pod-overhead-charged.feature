@bug:k8s-99577 @bug:k8s-99600
Feature: The overhead of a runtime class is charged

  @gate:PodOverhead @broken-in:<1.21
  Scenario: Two pods of 500m with an overhead of 250m do not fit into 1 CPU
    Given a runtime class "sandbox" with an overhead of cpu=250m
    And a quota "q" of requests.cpu=1
    And a pod "one" with requests cpu=500m and runtime class "sandbox"
    When I create a pod "two" with requests cpu=500m and runtime class "sandbox"
    Then the request is refused with "requested: requests.cpu=750m, used: requests.cpu=750m, limited: requests.cpu=1"
    And quota "q" has used requests.cpu=750m
