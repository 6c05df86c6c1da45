@bug:k8s-51430 @bug:k8s-112925
Feature: A request above the default limit is refused
  The limit is one that the user never wrote, so newer releases give its value.

  Background:
    Given a limit range "lr" with:
      | type      | resource | default |
      | Container | cpu      | 500m    |

  Scenario: A request of 700m is refused under a default limit of 500m
    When I create a pod "p" with requests cpu=700m
    Then the request is refused with ""700m": must be less than or equal to cpu limit"

  @since:1.29
  Scenario: The refusal gives the default limit
    When I create a pod "p" with requests cpu=700m
    Then the request is refused with "must be less than or equal to cpu limit of 500m"
