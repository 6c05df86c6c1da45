Feature: Two JSON objects, as jq prints them

  Scenario: The file loads
    When I create the objects in "json-stream.yaml"
    Then the request is accepted
