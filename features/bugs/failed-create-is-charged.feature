@bug:k8s-119593 @bug:k8s-70563 @bug:k8s-61530
Feature: A create that fails is not charged
  The reporters sent the same create again and again. Each try failed because the name was taken, yet each was
  charged, until the quota was full and refused valid requests. A request that stores nothing should use no quota.
  This is so on every release tested. Admission charges before the name is checked, and only the next recount, up to
  5 minutes later, takes that back. Upstream accepted the report as a bug, then closed it with no fix: its maintainers
  describe the overcount as a deliberate trade-off.

  @broken-in:>=1.17 @cause:free-refusal/name-taken
  Scenario: Creating the same claim three times leaves room for another
    Given a quota "q" of requests.storage=3Gi
    And a claim "data" of 1Gi
    When I create a claim "data" of 1Gi
    Then the request fails because the name is taken
    When I create a claim "data" of 1Gi
    Then the request fails because the name is taken
    When I create a claim "more" of 1Gi
    Then the request is accepted
    But with the bug it fails with "requested: requests.storage=1Gi, used: requests.storage=3Gi"
