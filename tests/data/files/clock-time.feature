Feature: A time of day without quotes

  Scenario: The file loads
    When I create the objects in "clock-time.yaml"
    Then the request is accepted
