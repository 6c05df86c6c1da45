@bug:k8s-108309 @needs:bare-projects
Feature: The token secret no longer takes a place in the quota
  Service accounts get none by themselves since 1.24.

  Background:
    Given a quota "q" of secrets=1

  @since:1.24
  Scenario: A quota of 1 secret starts empty
    Then quota "q" has used secrets=0
    When I create a secret "mine"
    Then the request is accepted

  @before:1.24
  Scenario: A quota of 1 secret is full from the start
    When I create a secret "mine"
    Then the request is refused with "requested: secrets=1, used: secrets=1, limited: secrets=1"
