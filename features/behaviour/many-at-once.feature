Feature: A quota holds against many requests at once
  Admission charges a quota before an object is stored, so requests that come side by side cannot all take the last
  room. Where there are several API servers, some of them may end in a conflict instead of a refusal.

  Scenario: 30 pods from 10 clients, with room for 8
    Given a quota "quota" of requests.cpu=2
    And I watch quota "quota"
    When 10 clients create 30 pods at once, each with requests cpu=250m
    Then at most 8 of the requests are accepted
    And at least 22 of the requests are refused or in conflict
    And quota "quota" was never exceeded
    And quota "quota" has used just what exists

  Scenario: A quota with no room refuses every client
    Given a quota "quota" of count/podtemplates=0
    When 4 clients create 12 copies at once of:
      """
      apiVersion: v1
      kind: PodTemplate
      metadata: {name: web}
      template: {spec: {containers: [{name: app, image: example.invalid/web}]}}
      """
    Then 12 of the requests are refused with "exceeded quota: quota"
    And the project holds 0 podtemplates

  Scenario: Two quotas are charged alike by one client
    Given a quota "first" of pods=5
    And a quota "second" of pods=8
    When 1 client creates 6 pods at once, each with no resources
    Then 5 of the requests are accepted
    And 1 of the requests are refused with "exceeded quota: first"
    And quotas "first" and "second" show the same usage

  Scenario: Pods that are older than a quota may exceed it, and no further one is let in
    Given a pod "first" with requests cpu=1
    And a pod "second" with requests cpu=1
    And a quota "quota" of requests.cpu=1500m
    When I watch quota "quota"
    And I delete pod "first"
    And I create a pod "third" with requests cpu=1
    Then the request is refused with "exceeded quota: quota"
    And quota "quota" was exceeded
    And quota "quota" peaked at requests.cpu=2
