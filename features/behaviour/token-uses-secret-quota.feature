@bug:k8s-108309 @needs:bare-projects
Feature: The token secret no longer takes a place in the quota
  Up to 1.23, each service account was given a secret with its token. The default account's secret counted like any
  other, so a quota of 1 secret was full in a new project. Since 1.24 no such secret is made, and the same quota starts
  empty. Both are by design: the release notes of 1.24 announce the change, and tell users to request tokens when they
  need them.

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
