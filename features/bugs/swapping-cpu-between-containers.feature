@bug:k8s-140047
Feature: Moving CPU between containers needs no room
  Each container is charged the larger of its old and new size. A release note of 1.37 says that a resize is no
  longer overestimated; that this covers quotas is an inference.

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.37
  Scenario: 800m and 200m are swapped in a full quota
    Given a quota "q" of requests.cpu=1
    And a running pod "p" with requests cpu=800m and a container "two" with requests cpu=200m
    When I resize pod "p" to:
      | container | requests |
      | app       | cpu=200m |
      | two       | cpu=800m |
    Then the request is accepted
