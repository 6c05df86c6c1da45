@bug:k8s-107205 @bug:k8s-107210
Feature: A refusal names the container that lacks a limit
  Users who had set limits could not tell that an injected container was the cause.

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
