@bug:k8s-97451
Feature: A load balancer is not charged for node ports that it does not take

  @since:1.20 @gate:ServiceLBNodePortControl @broken-in:>=1.20,<1.21 @needs:disruption @covers:I3
  Scenario: A load balancer without node ports fits a quota of none
    Given a quota "q" of services.loadbalancers=1, services.nodeports=0
    When I create a LoadBalancer service "lb" without node ports
    Then the request is accepted
    And quota "q" has used services.loadbalancers=1, services.nodeports=0
