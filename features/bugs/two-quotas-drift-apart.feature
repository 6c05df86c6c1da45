@slow @bug:k8s-133274
Feature: Two equal quotas show the same usage
  The reporter gave a project two quotas of 3,000 deployments, and created deployments quickly. Some requests failed
  with a conflict on one quota. In the end one quota was full and refused everything, though the other had room and
  fewer than 3,000 deployments existed. Admission writes each quota by itself, and does not take back its charge on
  one when it then loses the race for the other. Both should show what exists. The report was closed as stale, with
  no fix. The surplus stays until the next recount.

  @api-servers:2 @tries:10 @broken-in:>=1.18
  Scenario: 400 secrets from 20 clients
    Given a quota "first" of secrets=3000
    And a quota "second" of secrets=3000
    When 20 clients create 400 secrets at once
    Then all of the requests are accepted or in conflict
    And quotas "first" and "second" show the same usage
    But with the bug it fails with "The quotas differ"
