@bug:k8s-29456
Feature: Each node port of a service is charged
  In 2016 a maintainer found that a NodePort service was charged 1 against services.nodeports, however many ports it
  opened. A project could therefore take more node ports than its quota allowed. Each port should count, so a service
  with 3 ports uses 3. That was fixed the same year, and holds on every release tested, from 1.17 to 1.34.

  Scenario: A service with 3 ports uses 3 node ports, and leaves no room for 2 more
    Given a quota "q" of services.nodeports=4
    When I create a NodePort service "three" with 3 ports
    Then quota "q" has used services.nodeports=3
    When I create a NodePort service "two" with 2 ports
    Then the request is refused with "requested: services.nodeports=2, used: services.nodeports=3"
