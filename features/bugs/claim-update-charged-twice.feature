@bug:k8s-122701
Feature: Editing a claim does not charge it again
  With the InPlacePodVerticalScaling gate on, each edit of a claim was charged as if the claim were new. A claim of 1Gi
  in a quota of 1Gi could not take a label. Nor could it finish being deleted, because removing its finalizer is an edit
  too. An edit that keeps the size should cost nothing. The gate came in 1.27; the fault shows on 1.29 and is fixed in
  1.30.

  Background:
    Given a quota "q" of requests.storage=1Gi
    And a claim "data" of 1Gi

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.30
  Scenario: With in-place resize on, a claim in a full quota is labelled and deleted
    When I label claim "data" with "touched=yes"
    Then the request is accepted
    But with the bug it fails with "exceeded quota: q, requested: requests.storage=1Gi"
    When I delete claim "data"
    Then claim "data" does not exist

  @before:1.27
  Scenario: Before in-place resize, a claim in a full quota is labelled and deleted
    When I label claim "data" with "touched=yes"
    Then the request is accepted
    When I delete claim "data"
    Then claim "data" does not exist
    And quota "q" has used requests.storage=0
