@bug:k8s-137150
Feature: Empty pod-level resources do not make a pod BestEffort
  A release note of 1.37 says that this changed. It speaks of the QoS class, which a quota's scope shows.

  @since:1.32 @broken-in:>=1.34,<1.37
  Scenario: A pod with a request stays outside the BestEffort scope
    Given a quota "q" of pods=0 scoped to BestEffort
    When I create a pod "plain" with requests cpu=100m
    Then the request is accepted
    When I create a pod "empty" with requests cpu=100m and empty pod-level resources
    Then the request is accepted
