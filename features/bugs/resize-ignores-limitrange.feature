@bug:k8s-124855 @bug:k8s-124887 @bug:k8s-128266
Feature: A resize cannot take a pod out of its limit range

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.32
  Scenario: A resize to 50m is refused under a minimum of 100m
    Given a limit range "lr" with:
      | type      | resource | min  |
      | Container | cpu      | 100m |
    And a pod "p" with requests cpu=500m
    When I resize container "app" of pod "p" to requests cpu=50m
    Then the request is refused with "minimum cpu usage per Container is 100m, but request is 50m"
