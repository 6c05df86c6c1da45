@bug:k8s-118509
Feature: count/ names a kind, and load balancers are no kind
  The reporter set count/services.loadbalancers to 0 and could still create load balancers. This is by design: count/
  takes the name of an API resource, such as services, and a key that names none is accepted but never counted. The key
  that limits load balancers is services.loadbalancers, with no prefix. The reporter was told so, and agreed that the
  documentation had been misread.

  @needs:disruption
  Scenario: count/services.loadbalancers limits nothing
    Given a quota "q" of count/services.loadbalancers=0
    When I create a LoadBalancer service "lb"
    Then the request is accepted
    And quota "q" limits "count/services.loadbalancers" but does not count it
