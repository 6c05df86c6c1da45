@bug:k8s-128266 @bug:k8s-130905 @since:1.33
Feature: A resize meets both the quota and the limit range
  Since 1.33, a pod's CPU and memory can be resized in place with no feature gate to set. By design, the new size meets
  the same policies as a new pod. Under a quota of 1 CPU and a minimum of 100m, a pod of 500m can go neither to 2 nor to
  50m, but it can go to 800m. The quota is asked only for the increase, so the resize to 2 is reported as a request for
  1500m.

  Background:
    Given a quota "q" of requests.cpu=1
    And a limit range "lr" with:
      | type      | resource | min  |
      | Container | cpu      | 100m |
    And a pod "p" with requests cpu=500m

  Scenario: A resize above the quota is refused
    When I resize container "app" of pod "p" to requests cpu=2
    Then the request is refused with "requested: requests.cpu=1500m, used: requests.cpu=500m, limited: requests.cpu=1"

  Scenario: A resize below the minimum is refused
    When I resize container "app" of pod "p" to requests cpu=50m
    Then the request is refused with "minimum cpu usage per Container is 100m, but request is 50m"

  Scenario: A resize within both is charged
    When I resize container "app" of pod "p" to requests cpu=800m
    Then the request is accepted
    And quota "q" has used requests.cpu=800m
