@bug:k8s-24351
Feature: A pod that is older than both policies stays editable

  Scenario: It takes a deadline under a limit range, and then a label under a quota too
    Given a pod "p" with no resources
    And a limit range "lr" with:
      | type      | resource | min  | default |
      | Container | cpu      | 100m | 500m    |
    When I set the deadline of pod "p" to 600 seconds
    Then the request is accepted
    Given a quota "q" of requests.cpu=1
    When I label pod "p" with "touched=yes"
    Then the request is accepted
