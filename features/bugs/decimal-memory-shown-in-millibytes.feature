@bug:k8s-64694
Feature: A decimal size is shown in thousandths of a byte

  Scenario: A default request of 0.6Gi becomes 644245094400m
    Given a limit range "lr" with:
      | type      | resource | default request |
      | Container | memory   | 0.6Gi           |
    When I create a pod "p" with no resources
    Then pod "p" has requests memory=644245094400m
