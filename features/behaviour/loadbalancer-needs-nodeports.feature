@bug:k8s-66621 @bug:k8s-125188
Feature: A load balancer takes node ports too
  The reporter allowed load balancers but 0 node ports, and a LoadBalancer service was refused with "requested:
  services.nodeports=1". This is by design: unless it opts out, a load balancer opens a node port for each of its
  ports, and quotas have charged those on purpose since 2017. A second report, in 2024, was answered by correcting the
  documentation of services.nodeports.

  @needs:disruption
  Scenario: Forbidding node ports forbids a load balancer
    Given a quota "q" of services.loadbalancers=1, services.nodeports=0
    When I create a LoadBalancer service "lb"
    Then the request is refused with "requested: services.nodeports=1, used: services.nodeports=0, limited: services.nodeports=0"
