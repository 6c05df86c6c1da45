@bug:k8s-106842
Feature: A full quota answers before the name is checked
  Admission comes before storage, so a duplicate gets the quota's refusal and not a conflict.

  Scenario: Creating the same pod again in a full quota is refused by the quota
    Given a quota "q" of pods=1
    And a pod "p" with no resources
    When I create a pod "p" with no resources
    Then the request is refused with "exceeded quota: q, requested: pods=1, used: pods=1, limited: pods=1"
