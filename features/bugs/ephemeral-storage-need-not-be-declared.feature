@bug:k8s-110956 @bug:k8s-112310
Feature: A quota on ephemeral storage does not make pods declare it
  That differs from CPU and memory, and is documented.

  Scenario: A pod that declares none is free, and one that declares too much is refused
    Given a quota "q" of limits.ephemeral-storage=1Gi
    When I create a pod "none" with no resources
    Then the request is accepted
    And quota "q" has used limits.ephemeral-storage=0
    When I create a pod "big" with limits ephemeral-storage=2Gi
    Then the request is refused with "requested: limits.ephemeral-storage=2Gi, used: limits.ephemeral-storage=0"
