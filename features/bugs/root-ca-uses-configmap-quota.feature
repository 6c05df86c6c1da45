@bug:k8s-96197 @bug:k8s-100111 @needs:bare-projects
Feature: The CA config map takes a place in the quota
  Every namespace gets one since 1.20.

  Background:
    Given a quota "q" of configmaps=1

  @since:1.20
  Scenario: A quota of 1 config map is full from the start
    When I create a config map "mine"
    Then the request is refused with "requested: configmaps=1, used: configmaps=1, limited: configmaps=1"

  @before:1.20
  Scenario: A quota of 1 config map starts empty
    Then quota "q" has used configmaps=0
    When I create a config map "mine"
    Then the request is accepted
