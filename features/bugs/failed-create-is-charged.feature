@bug:k8s-119593 @bug:k8s-70563 @bug:k8s-61530
Feature: A create that fails is not charged
  Admission charges before the name is found to be taken, and only the next recount takes that back.

  @broken-in:>=1.17
  Scenario: Creating the same claim three times leaves room for another
    Given a quota "q" of requests.storage=3Gi
    And a claim "data" of 1Gi
    When I create a claim "data" of 1Gi
    Then the request fails because the name is taken
    When I create a claim "data" of 1Gi
    Then the request fails because the name is taken
    When I create a claim "more" of 1Gi
    Then the request is accepted
