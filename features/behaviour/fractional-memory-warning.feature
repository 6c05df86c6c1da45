@bug:k8s-91156 @bug:k8s-21654 @bug:k8s-101688
Feature: Memory in fractions of a byte is charged as it is, with a warning
  A reporter asked for 4.1Gi of memory, and the quota's refusal spoke of 4402341478400m. This is by design: as a
  maintainer answered, that size is not a whole number of bytes, so it is kept exactly, in thousandths of a byte. A
  request of 1.1Gi is likewise charged as 1181116006400m. Since 1.22 the API server warns about such a size, but it
  still accepts the pod and charges the same.

  Background:
    Given a quota "q" of requests.memory=2Gi

  Scenario: A request of 1.1Gi is charged in thousandths of a byte
    When I create a pod "p" with requests memory=1.1Gi
    Then quota "q" has used requests.memory=1181116006400m

  @since:1.22
  Scenario: A request of 1.1Gi draws a warning
    When I create a pod "p" with requests memory=1.1Gi
    Then the request is accepted with the warning "fractional byte value "1181116006400m" is invalid"
