@bug:k8s-29456
Feature: Each node port of a service is charged
  In 2016 a service was charged one node port, however many it took.

  Scenario: A service with 3 ports uses 3 node ports, and leaves no room for 2 more
    Given a quota "q" of services.nodeports=4
    When I create a NodePort service "three" with 3 ports
    Then quota "q" has used services.nodeports=3
    When I create a NodePort service "two" with 2 ports
    Then the request is refused with "requested: services.nodeports=2, used: services.nodeports=3"
