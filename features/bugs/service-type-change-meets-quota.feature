@bug:k8s-26806
Feature: Changing a service's type meets the quota
  In 2016 a quota checked a service when it was created, but not when it was edited. Node ports and load balancers have
  budgets of their own, so changing a service's type was a way round them. The change should be refused when the new
  type has no room, and should free what the old type held. That was fixed the same year, and holds on every release
  tested, from 1.17 to 1.34.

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
