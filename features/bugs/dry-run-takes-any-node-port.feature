@bug:k8s-75540
Feature: A dry run refuses a node port that is out of range
  A service that asks for node port 1 passes a server-side dry run, and is then refused for real. A dry run should
  answer as the request does. The port allocator checks the range, and a dry run passes it by. Found by `quotaspec
  explore`. The linked request asked for this check in 2019, and was closed without it, so it may be by design.

  @broken-in:>=1.17 @cause:true-dry-run/service/invalid
  Scenario: Node port 1
    When I dry-run:
      """
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec: {type: NodePort, ports: [{port: 80, nodePort: 1}]}
      """
    Then the request is refused with "provided port is not in the valid range"
    But with the bug it fails with "The request was accepted"
