@bug:k8s-120163 @bug:k8s-121579
Feature: A sidecar is charged on top of the other containers
  A sidecar is an init container that keeps running beside the pod's other containers. By design it is therefore added
  to them: a container of 500m and a sidecar of 300m are charged 800m. Sidecars are on by default since 1.29. Releases
  before 1.28 do not know them and see an ordinary init container, so they charge the larger of the two, 500m.

  Background:
    Given a quota "q" of requests.cpu=2
    When I create a pod "p" with requests cpu=500m and a sidecar "side" with requests cpu=300m

  @since:1.29
  Scenario: 500m and a sidecar of 300m make 800m
    Then quota "q" has used requests.cpu=800m

  @before:1.28
  Scenario: Older releases take the sidecar for an init container
    Then quota "q" has used requests.cpu=500m
