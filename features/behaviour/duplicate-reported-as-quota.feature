@bug:k8s-106842
Feature: A full quota answers before the name is checked
  Under a quota of 1 pod, the reporter created the same pod twice. The second try got 403 "exceeded quota", where the
  reporter expected 409 "already exists". The report was accepted for triage and is closed, and every release from 1.17
  to 1.34 still answers so. This is taken as by design, though no ruling is known: the quota is checked before an object
  is stored, and only storing it reveals that the name is taken.

  Scenario: Creating the same pod again in a full quota is refused by the quota
    Given a quota "q" of pods=1
    And a pod "p" with no resources
    When I create a pod "p" with no resources
    Then the request is refused with "exceeded quota: q, requested: pods=1, used: pods=1, limited: pods=1"
