@bug:k8s-122701
Feature: Editing a claim does not charge it again
  With in-place resize on, a claim in a full quota could be neither labelled nor rid of its finalizer.

  Background:
    Given a quota "q" of requests.storage=1Gi
    And a claim "data" of 1Gi

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.30
  Scenario: With in-place resize on, a claim in a full quota is labelled and deleted
    When I label claim "data" with "touched=yes"
    Then the request is accepted
    When I delete claim "data"
    Then claim "data" does not exist

  @before:1.27
  Scenario: Before in-place resize, a claim in a full quota is labelled and deleted
    When I label claim "data" with "touched=yes"
    Then the request is accepted
    When I delete claim "data"
    Then claim "data" does not exist
    And quota "q" has used requests.storage=0
