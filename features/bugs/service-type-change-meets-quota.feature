@bug:k8s-26806
Feature: Changing a service's type meets the quota
  In 2016 the quota did not see updates of services, although each type has a budget of its own.

  Scenario: A service cannot become a NodePort until another gives up its port
    Given a quota "q" of services.nodeports=1
    And a NodePort service "exposed"
    And a ClusterIP service "plain"
    When I change service "plain" to NodePort
    Then the request is refused with "exceeded quota: q, requested: services.nodeports=1"
    When I change service "exposed" to ClusterIP
    Then quota "q" has used services.nodeports=0
    When I change service "plain" to NodePort
    Then the request is accepted
