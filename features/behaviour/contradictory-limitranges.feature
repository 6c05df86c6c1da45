@bug:k8s-79496
Feature: Limit ranges are not checked against each other
  The reporter created two limit ranges in one project, with the minimum of one above the maximum of the other. Both
  were accepted, and after that no pod could be created. The report of 2019 asked for the second to be refused; it is
  closed, and no release from 1.17 to 1.34 does so. This is taken as by design, because the documentation says that a
  pod must satisfy every limit range in its namespace.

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
