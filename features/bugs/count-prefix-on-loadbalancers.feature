@bug:k8s-118509
Feature: count/ names a kind, and load balancers are no kind

  @needs:disruption
  Scenario: count/services.loadbalancers limits nothing
    Given a quota "q" of count/services.loadbalancers=0
    When I create a LoadBalancer service "lb"
    Then the request is accepted
    And quota "q" limits "count/services.loadbalancers" but does not count it
