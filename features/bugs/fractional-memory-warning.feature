@bug:k8s-91156 @bug:k8s-21654 @bug:k8s-101688
Feature: Memory in fractions of a byte is charged as it is, with a warning

  Background:
    Given a quota "q" of requests.memory=2Gi

  Scenario: A request of 1.1Gi is charged in thousandths of a byte
    When I create a pod "p" with requests memory=1.1Gi
    Then quota "q" has used requests.memory=1181116006400m

  @since:1.22
  Scenario: A request of 1.1Gi draws a warning
    When I create a pod "p" with requests memory=1.1Gi
    Then the request is accepted with the warning "fractional byte value "1181116006400m" is invalid"
