@slow @bug:k8s-123434
Feature: A rollout stays within its quota
  The reporter rolled out a deployment that filled a quota of 10 CPUs, and got more pods than the quota allows. Each
  old pod that goes makes the controller count again. If its cache does not yet hold a new pod that admission has just
  charged, it writes a usage that is too low, and a further pod is let in. The pods that exist should never come to
  more than the limit, whatever the status says. The report is open.

  The same CPUs are split among 100 pods here. With 10, far fewer rollouts show it.

  @tries:10 @timeout:60 @broken-in:>=1.18
  Scenario: 100 pods of 100m are rolled out in a quota of 10 CPUs
    Given a quota "quota" of requests.cpu=10, limits.cpu=10
    And a deployment "web" of 100 pods with requests cpu=100m and limits cpu=100m
    Then the rollout of deployment "web" finishes
    When I watch quota "quota"
    And I give deployment "web" a new image
    Then the rollout of deployment "web" finishes
    And quota "quota" was never exceeded
    But with the bug it fails with "requests.cpu was exceeded"
