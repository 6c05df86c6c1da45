@bug:k8s-140047
Feature: Moving CPU between containers needs no room
  During a resize, each container is counted at the larger of its old and new size. Swapping 800m and 200m between two
  containers is thus charged 1600m, and a quota of 1 CPU refuses it. The pod's total is unchanged, so it should be
  accepted. The fault shows from 1.29 to 1.34. A maintainer reported the same overcount in the scheduler, and 1.37 fixes
  that. The fix probably covers quotas too, but 1.37 has not been tested.

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.37 @cause:harmless-edit/pod-resize/exceeded
  Scenario: 800m and 200m are swapped in a full quota
    Given a quota "q" of requests.cpu=1
    And a running pod "p" with requests cpu=800m and a container "two" with requests cpu=200m
    When I resize pod "p" to:
      | container | requests |
      | app       | cpu=200m |
      | two       | cpu=800m |
    Then the request is accepted
    But with the bug it fails with "exceeded quota: q, requested: requests.cpu=600m"
