@bug:k8s-102996 @bug:k8s-103041
Feature: A quota on a priority class can limit ephemeral storage
  The reporter found that in the documentation, but validation refuses it. The report was closed as stale.

  @broken-in:>=1.17
  Scenario: A quota on ephemeral storage is accepted with a priority class scope
    When I create a quota "q" of requests.ephemeral-storage=1Gi scoped to PriorityClass In high
    Then the request is accepted
