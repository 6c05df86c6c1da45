@slow @bug:k8s-67761 @bug:helm-9710
Feature: Requests that fit a quota are accepted, however many come at once
  Helm sends a chart's objects side by side. Installing GitLab's chart into a project with a quota, the reporter now
  and then got 409 "Operation cannot be fulfilled on resourcequotas" for some of them. Others see the same when they
  start many pods or jobs. Admission charges a quota by writing its status, and gives up after a few lost races with
  another API server. A request that fits should be accepted: its sender never asked to write a quota. The Kubernetes
  report is open, and clients such as kapp, Tekton and Airflow have added retries of their own.

  The quota has room for every request. There are 400 because far fewer bursts of 40 show it.

  @api-servers:2 @tries:8 @broken-in:>=1.18
  Scenario: 400 secrets from 20 clients, under a quota of 500
    Given a quota "quota" of secrets=500
    When 20 clients create 400 secrets at once
    Then none of the requests are in conflict
    But with the bug it fails with "Operation cannot be fulfilled on resourcequotas "quota""
    And all of the requests are accepted
