@bug:k8s-51430 @bug:k8s-112925
Feature: A request above the default limit is refused
  Under a default limit of 512Mi, the reporter asked for more memory than that and gave no limit. The pod got the
  default, and was refused for exceeding a limit that its author never wrote. A maintainer agreed in 2017 that such a
  default should not be applied, but the refusal has stayed and is now documented. What was fixed is the message, which
  should give the limit's value: 1.25 leaves it out, and 1.29 has it.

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
