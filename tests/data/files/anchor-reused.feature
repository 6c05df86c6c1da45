Feature: An anchor name used twice in a document

  Scenario: The file loads
    When I create the objects in "anchor-reused.yaml"
    Then the request is accepted
