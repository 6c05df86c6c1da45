Feature: Services, node ports and load balancers
  A quota can limit services as a whole, and node ports and load balancers separately. A load balancer takes node ports
  too, so it needs room in each of these budgets.

  @conformance @covers:K2 @needs:disruption
  Scenario: Services and node ports are charged, block a load balancer, and are released
    Given a quota "q" of services=10, services.nodeports=1, services.loadbalancers=1
    And a ClusterIP service "plain"
    And a NodePort service "exposed"
    When I create a LoadBalancer service "lb"
    Then the request is refused with "requested: services.nodeports=1"
    And quota "q" has used services=2, services.nodeports=1, services.loadbalancers=0
    When I delete service "plain"
    And I delete service "exposed"
    Then quota "q" has used services=0, services.nodeports=0

  @covers:I3
  Scenario Outline: A second <type> service is refused under a limit on <key>
    Given a quota "q" of <key>=1
    And a <type> service "one"
    When I create a <type> service "two"
    Then the request is refused with "requested: <key>=1, used: <key>=1, limited: <key>=1"

    Examples:
      | type      | key                |
      | ClusterIP | services           |
      | NodePort  | services.nodeports |

    @needs:disruption
    Examples:
      | type         | key                    |
      | LoadBalancer | services.loadbalancers |
