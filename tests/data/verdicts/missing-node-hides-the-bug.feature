Feature: A pod on a lost node

  @timeout:4
  Scenario: Its room comes back when its grace period ends
    Given a quota "q" of pods=1
    And a running pod "p" with node "lost" and a grace period of 2 seconds
    When I delete pod "p"
    Then the request is accepted
    And node "lost" has:
      """
      spec: {unschedulable: true}
      """
    And quota "q" has used pods=0
