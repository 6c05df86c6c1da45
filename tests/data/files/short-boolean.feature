Feature: A boolean written as n

  Scenario: The file loads
    When I create the objects in "short-boolean.yaml"
    Then the request is accepted
