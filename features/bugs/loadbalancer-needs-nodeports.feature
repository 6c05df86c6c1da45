@bug:k8s-66621 @bug:k8s-125188
Feature: A load balancer takes node ports too

  @needs:disruption
  Scenario: Forbidding node ports forbids a load balancer
    Given a quota "q" of services.loadbalancers=1, services.nodeports=0
    When I create a LoadBalancer service "lb"
    Then the request is refused with "requested: services.nodeports=1, used: services.nodeports=0, limited: services.nodeports=0"
