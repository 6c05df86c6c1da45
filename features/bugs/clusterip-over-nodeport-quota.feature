@bug:k8s-97437 @bug:k8s-73628 @bug:k8s-101686 @bug:k8s-97451 @bug:k8s-97826
Feature: Too many node ports do not block a plain service
  The reporters added a quota of 0 node ports to projects that already used some. After that even a ClusterIP service,
  which takes none, was refused with "requested: services.nodeports=0, used: services.nodeports=1". A quota on load
  balancers had the same effect. A limit that is already exceeded should block only the requests that need more of it.
  The fault shows up to 1.20.1, and is gone in 1.20.3.

  @broken-in:<1.20.3
  Scenario: A ClusterIP service is created in a project that is over its node ports
    Given a NodePort service "old"
    And a quota "q" of services.nodeports=0
    When I create a ClusterIP service "plain"
    Then the request is accepted
    But with the bug it fails with "exceeded quota: q, requested: services.nodeports=0"
