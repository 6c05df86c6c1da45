Feature: A scenario that carries on from its background

  Background:
    Given a quota "q" of pods=1

  Scenario: A pod is counted
    And a pod "p" with no resources
    Then quota "q" has used pods=1
