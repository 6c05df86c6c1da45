@bug:k8s-128407 @bug:k8s-132999
Feature: A request for the whole pod satisfies a compute quota
  A quota on CPU requests used to refuse any pod with a container that requests no CPU. Since 1.34, a pod can state one
  request for all of its containers. The quota charges that request, here 1 CPU, and asks nothing of the containers.
  Both are by design: pod-level resources are a new feature, and older releases ignore the field by default and answer
  "must specify requests.cpu".

  Background:
    Given a quota "q" of requests.cpu=2
    When I create a pod "p" with pod-level requests cpu=1 and a container "helper" with no resources

  @since:1.34
  Scenario: The pod-level request is charged, and the containers need none
    Then the request is accepted
    And quota "q" has used requests.cpu=1

  @before:1.34
  Scenario: Older releases want a request on each container
    Then the request is refused with "failed quota: q: must specify requests.cpu"
