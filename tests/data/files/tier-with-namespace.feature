Feature: A tier's file as it is kept in git

  Scenario: Its defaults apply
    Given the objects in "tier-with-namespace.yaml"
    When I create a pod "p" with no resources
    Then pod "p" has requests cpu=100m, memory=128Mi and limits cpu=500m, memory=256Mi
