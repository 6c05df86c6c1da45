@bug:k8s-97451
Feature: A load balancer is not charged for node ports that it does not take
  Since 1.20, behind a feature gate at first, a LoadBalancer service can do without node ports by setting
  allocateLoadBalancerNodePorts to false. The quota still charged it one for each port, so a project allowed 1 load
  balancer and 0 node ports could not create it. It should be charged as a load balancer only. The fault shows on
  1.20.1 and 1.20.3, and is fixed in 1.21.

  @since:1.20 @gate:ServiceLBNodePortControl @broken-in:>=1.20,<1.21 @needs:disruption @covers:I3
  Scenario: A load balancer without node ports fits a quota of none
    Given a quota "q" of services.loadbalancers=1, services.nodeports=0
    When I create a LoadBalancer service "lb" without node ports
    Then the request is accepted
    But with the bug it fails with "exceeded quota: q, requested: services.nodeports=1"
    And quota "q" has used services.loadbalancers=1, services.nodeports=0
