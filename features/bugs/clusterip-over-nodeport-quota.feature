@bug:k8s-97437 @bug:k8s-73628 @bug:k8s-101686 @bug:k8s-97451 @bug:k8s-97826
Feature: Too many node ports do not block a plain service
  Asking for no node ports was still held against a limit that was already exceeded.

  @broken-in:<1.20.3
  Scenario: A ClusterIP service is created in a project that is over its node ports
    Given a NodePort service "old"
    And a quota "q" of services.nodeports=0
    When I create a ClusterIP service "plain"
    Then the request is accepted
