@bug:website-42084 @bug:k8s-131790
Feature: A stateful set whose pods would be invalid is refused
  That the release note answers the report is an inference.

  @broken-in:<1.34
  Scenario: A template that requests 2Gi under a limit of 1Gi is refused
    When I create a stateful set "w" of 1 pod with requests memory=2Gi and limits memory=1Gi
    Then the request is refused with "must be less than or equal to memory limit"
