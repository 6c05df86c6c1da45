Feature: A claim that is older than a limit range stays editable
  A claim of 2Gi exists, and a limit range then allows at most 1Gi. A claim cannot shrink, so every later edit of it is
  refused, even a label. An edit that leaves its size alone should be accepted, as it has been for pods since 2016.
  Found by `quotaspec explore`. No upstream report of it is known.

  @broken-in:>=1.17 @cause:harmless-edit/claim-edit/limit-range
  Scenario: It takes a label
    Given a claim "data" of 2Gi
    And a limit range "limits" with:
      | type                  | resource | max |
      | PersistentVolumeClaim | storage  | 1Gi |
    When I label claim "data" with "backup=daily"
    Then the request is accepted
    But with the bug it fails with "maximum storage usage per PersistentVolumeClaim is 1Gi, but request is 2Gi"
