@bug:k8s-56971
Feature: What is being deleted stays within the limit range
  A claim or a pod that a finalizer holds is still there after it is deleted. It can then be resized past the limit
  range's bounds, where it should be refused like any other. The linked change, of 2017, made limit ranges ignore
  whatever is being deleted, so that pods could shed their finalizers. Found by `quotaspec explore`. No upstream report
  of this side effect is known, and it may be by design.

  @broken-in:>=1.17 @needs:disruption @cause:in-range/claim-size/max
  Scenario: A claim is enlarged from 1Gi to 5Gi under a maximum of 2Gi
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

  @since:1.33 @broken-in:>=1.33
  Scenario Outline: A pod is resized to <cpu>, outside 200m to 1
    Given a limit range "limits" with:
      | type      | resource | min  | max |
      | Container | cpu      | 200m | 1   |
    And a pod "p" with limits cpu=500m
    And I patch pod "p" with:
      """
      metadata: {finalizers: [example.com/hold]}
      """
    And I delete pod "p"
    When I resize container "app" of pod "p" to requests cpu=<cpu> and limits cpu=<cpu>
    Then the request is refused with "cpu usage per Container"
    But with the bug it fails with "The request was accepted"

    @cause:in-range/pod-resize/min
    Examples:
      | cpu  |
      | 100m |

    @cause:in-range/pod-resize/max
    Examples:
      | cpu |
      | 2   |
