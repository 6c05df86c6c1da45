@bug:k8s-107205 @bug:k8s-107210
Feature: A refusal names the container that lacks a limit
  The reporter set CPU and memory limits on a pod, and the quota still refused it with "must specify
  limits.cpu,limits.memory". Such a refusal is right when any one container lacks a limit, often one that a webhook has
  added, but the message did not say which. It should name the container. Since 1.24 it does, both in the refusal and in
  the event of a controller that is refused a pod.

  Background:
    Given a quota "q" of limits.cpu=2

  @since:1.24
  Scenario: The refusal and the controller's event name the container
    When I create a pod "p" with limits cpu=1 and a container "helper" with no resources
    Then the request is refused with "failed quota: q: must specify limits.cpu for: helper"
    When I create a replica set "w" of 1 pod with limits cpu=1 and a container "helper" with no resources
    Then replica set "w" has a Warning event "FailedCreate" containing "must specify limits.cpu for: helper"

  @before:1.24
  Scenario: Older releases name the resource
    When I create a pod "p" with limits cpu=1 and a container "helper" with no resources
    Then the request is refused with "failed quota: q: must specify limits.cpu"
