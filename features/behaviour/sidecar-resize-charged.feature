@bug:k8s-128367 @gate:InPlacePodVerticalScaling
Feature: A sidecar can be resized, and the quota follows
  In-place resize at first covered only a pod's ordinary containers, so 1.29 to 1.31 refuse to resize a sidecar. Since
  1.33 a sidecar can be resized too, and the quota follows: beside a container of 500m, growing it from 100m to 400m
  raises usage from 600m to 900m. Both are by design, as the feature came in stages. No scenario covers 1.32, which
  accepts the request but leaves usage at 600m.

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
