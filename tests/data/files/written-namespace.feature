Feature: A hand-written file that names its namespace

  Scenario: The file loads
    When I create the objects in "written-namespace.yaml"
    Then the request is accepted
