@timeout:2
Feature: The hint after a deletion

  Scenario: A wrong figure for another kind
    Given a quota "q" of secrets=5
    And a secret "s"
    And a pod "p" with no resources
    When I delete pod "p"
    Then the request is accepted
    And quota "q" has used secrets=0
