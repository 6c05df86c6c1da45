@bug:k8s-64694
Feature: A decimal size is shown in thousandths of a byte
  The reporter gave a limit range a default memory request of 0.6Gi and read back 644245094400m, while 0.5Gi and 1.5Gi
  looked right. This is by design, and the value is the same: 0.6Gi is 644245094.4 bytes, and Kubernetes writes a
  fraction in thousandths, with the suffix m. The report went stale and was closed. A whole number of a smaller unit,
  such as 614Mi, avoids the surprise.

  Scenario: A default request of 0.6Gi becomes 644245094400m
    Given a limit range "lr" with:
      | type      | resource | default request |
      | Container | memory   | 0.6Gi           |
    When I create a pod "p" with no resources
    Then pod "p" has requests memory=644245094400m
