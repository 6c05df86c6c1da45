Feature: A file mode written with 0o

  Scenario: The file loads
    When I create the objects in "octal-mode.yaml"
    Then the request is accepted
