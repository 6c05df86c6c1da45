@bug:k8s-141348
Feature: No limit is so large that it passes the maximum
  A limit range compares sizes as 64-bit integers, in which 2^64 wraps round to 0. So under a memory maximum of 1Gi, a
  limit of 2Gi is refused but a limit of 2^64 bytes is admitted. Both should be refused. The fault shows on every
  release tested, from 1.17 to 1.34. A fix that compares the sizes exactly is in the release notes of 1.38, which has
  not been tested.

  @broken-in:>=1.17,<1.38
  Scenario: Limits of 2Gi and of 2^64 bytes are both refused under a maximum of 1Gi
    Given a limit range "lr" with:
      | type      | resource | max |
      | Container | memory   | 1Gi |
    When I create a pod "big" with limits memory=2Gi
    Then the request is refused with "maximum memory usage per Container is 1Gi, but limit is 2Gi"
    When I create a pod "huge" with limits memory=18446744073709551616
    Then the request is refused with "maximum memory usage per Container is 1Gi"
    But with the bug it fails with "The request was accepted"
