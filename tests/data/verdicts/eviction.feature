Feature: Evicting a pod

  Scenario: Its room comes back
    Given a quota "q" of pods=1
    And a pod "p" with no resources
    When I create:
      """
      apiVersion: policy/v1
      kind: Eviction
      metadata: {name: p}
      """
    Then the request is accepted
    And quota "q" has used pods=0
