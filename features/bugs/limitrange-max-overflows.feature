@bug:k8s-141348
Feature: No limit is so large that it passes the maximum
  Sizes are compared as 64-bit integers, which wrap round. A fix was merged after 1.34.

  @broken-in:>=1.17
  Scenario: Limits of 2Gi and of 2^64 bytes are both refused under a maximum of 1Gi
    Given a limit range "lr" with:
      | type      | resource | max |
      | Container | memory   | 1Gi |
    When I create a pod "big" with limits memory=2Gi
    Then the request is refused with "maximum memory usage per Container is 1Gi, but limit is 2Gi"
    When I create a pod "huge" with limits memory=18446744073709551616
    Then the request is refused with "maximum memory usage per Container is 1Gi"
