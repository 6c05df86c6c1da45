@bug:k8s-127132
Feature: Shrinking a pod that has not started gives its room back
  A pod that no node can take is resized to a smaller request. It holds nothing, so its room should come back at once.
  It stays charged at the old size until the next recount, up to 5 minutes later: the quota controller looks at a resized
  pod only when a container's status changes, and this pod has none. Found by `quotaspec explore`. The linked report
  mended the same for running pods in 1.32; no report of this case is known. 1.29 gives the room back.

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.30 @cause:recount/pod-resize/high
  Scenario: A pending pod goes from 900m to 100m
    Given a quota "q" of requests.cpu=1
    And a pod "big" with requests cpu=900m
    When I resize container "app" of pod "big" to requests cpu=100m
    And I create a pod "next" with requests cpu=500m
    Then the request is accepted
    But with the bug it fails with "requested: requests.cpu=500m, used: requests.cpu=900m"
