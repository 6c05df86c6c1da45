Feature: A list as the API returns it

  Scenario: The file loads
    When I create the objects in "typed-list.yaml"
    Then the request is accepted
