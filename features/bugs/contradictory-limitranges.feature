@bug:k8s-79496
Feature: Limit ranges are not checked against each other

  Scenario: A minimum of 500m and a maximum of 200m are both accepted, and both enforced
    Given a limit range "floor" with:
      | type      | resource | min  |
      | Container | cpu      | 500m |
    When I create a limit range "ceiling" with:
      | type      | resource | max  |
      | Container | cpu      | 200m |
    Then the request is accepted
    When I create a pod "small" with limits cpu=200m
    Then the request is refused with "minimum cpu usage per Container is 500m, but request is 200m"
    When I create a pod "large" with limits cpu=500m
    Then the request is refused with "maximum cpu usage per Container is 200m, but limit is 500m"
