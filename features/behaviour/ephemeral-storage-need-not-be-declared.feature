@bug:k8s-110956 @bug:k8s-112310
Feature: A quota on ephemeral storage does not make pods declare it
  A quota on CPU or memory refuses a pod that does not state them. The reporters expected the same of ephemeral
  storage, but a pod that stated none was admitted and charged nothing. This is by design: the rule for CPU and memory
  is kept only for compatibility, and is deliberately not extended to other resources. The reports of 2022 were
  answered by documenting the difference. A pod that does state an amount is held to the quota.

  Scenario: A pod that declares none is free, and one that declares too much is refused
    Given a quota "q" of limits.ephemeral-storage=1Gi
    When I create a pod "none" with no resources
    Then the request is accepted
    And quota "q" has used limits.ephemeral-storage=0
    When I create a pod "big" with limits ephemeral-storage=2Gi
    Then the request is refused with "requested: limits.ephemeral-storage=2Gi, used: limits.ephemeral-storage=0"
