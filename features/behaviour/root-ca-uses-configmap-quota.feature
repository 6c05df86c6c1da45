@bug:k8s-96197 @bug:k8s-100111 @needs:bare-projects
Feature: The CA config map takes a place in the quota
  Since 1.20, every namespace is given the config map kube-root-ca.crt, which holds the cluster's CA certificate. It
  counts like any other, so a quota of 1 config map is full before the user has created one. This is by design: the
  maintainers kept the charge, and raised the quota in their own conformance test to make room for it. On older releases
  the same quota starts empty.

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
