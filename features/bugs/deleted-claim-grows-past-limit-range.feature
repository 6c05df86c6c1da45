@bug:k8s-56971
Feature: A claim that is being deleted stays within the limit range
  A claim that a pod or a finalizer holds stays usable after it is deleted. It can then be enlarged past the limit
  range's maximum, where it should be refused like any other. The linked change, of 2017, made limit ranges ignore
  whatever is being deleted, so that pods could shed their finalizers. Found by `quotaspec explore`. No upstream report
  of this side effect is known, and it may be by design.

  @broken-in:>=1.17 @needs:disruption @cause:in-range/claim-size/max
  Scenario: It is enlarged from 1Gi to 5Gi under a maximum of 2Gi
    Given a limit range "limits" with:
      | type                  | resource | max |
      | PersistentVolumeClaim | storage  | 2Gi |
    And a bound claim "data" of 1Gi in class "gold"
    And I patch claim "data" with:
      """
      metadata: {finalizers: [example.com/hold]}
      """
    And I delete claim "data"
    When I patch claim "data" with:
      """
      spec: {resources: {requests: {storage: 5Gi}}}
      """
    Then the request is refused with "maximum storage usage per PersistentVolumeClaim is 2Gi"
    But with the bug it fails with "The request was accepted"
