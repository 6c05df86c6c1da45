Feature: Dropping a node port gives it back
  A service with two node ports fills a quota of two, and is then edited to have one. The other should be free for a new
  service. It stays charged until the next recount, up to 5 minutes later: the quota controller looks at an edited
  service only if its type changed. Found by `quotaspec explore`. No upstream report of it is known.

  @broken-in:>=1.17 @cause:recount/service-ports/high
  Scenario: A service goes from two ports to one
    Given a quota "q" of services.nodeports=2
    And a NodePort service "old" with 2 ports
    When I patch service "old" with:
      """
      spec: {ports: [{port: 81, $patch: delete}]}
      """
    And I create a NodePort service "new"
    Then the request is accepted
    But with the bug it fails with "requested: services.nodeports=1, used: services.nodeports=2"
