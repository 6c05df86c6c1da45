@bug:k8s-128367 @gate:InPlacePodVerticalScaling
Feature: A sidecar can be resized, and the quota follows

  Background:
    Given a quota "q" of requests.cpu=2
    And a pod "p" with requests cpu=500m and a sidecar "side" with requests cpu=100m
    When I resize container "side" of pod "p" to requests cpu=400m

  @since:1.33
  Scenario: Growing a sidecar from 100m to 400m is charged
    Then the request is accepted
    And quota "q" has used requests.cpu=900m

  @since:1.29 @before:1.32
  Scenario: Older releases refuse to resize a sidecar
    Then the request is refused with "pod updates may not change fields"
    And quota "q" has used requests.cpu=600m
