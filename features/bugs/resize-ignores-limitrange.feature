@bug:k8s-124855 @bug:k8s-124887 @bug:k8s-128266
Feature: A resize cannot take a pod out of its limit range
  Limit ranges checked a pod only when it was created, as its resources could not change afterwards. A maintainer
  reported that in-place resize had opened a way round them: a pod of 500m could be resized to 50m under a minimum of
  100m. That resize should be refused. With the InPlacePodVerticalScaling gate on, the fault shows from 1.29 to 1.31. It
  is fixed in 1.32.

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.32
  Scenario: A resize to 50m is refused under a minimum of 100m
    Given a limit range "lr" with:
      | type      | resource | min  |
      | Container | cpu      | 100m |
    And a pod "p" with requests cpu=500m
    When I resize container "app" of pod "p" to requests cpu=50m
    Then the request is refused with "minimum cpu usage per Container is 100m, but request is 50m"
    But with the bug it fails with "The request was accepted"
