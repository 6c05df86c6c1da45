@bug:k8s-112095 @bug:k8s-88965
Feature: A storage class can have a very large quota
  The reporter raised the quota of a storage class to 9Pi, and was told that the value "must be an integer". The check
  multiplies the size by 1000, which overflows a 64-bit integer between 8Pi and 9Pi. Both sizes should be accepted.
  Patches of 2020 and 2022 were closed unmerged, and the fault shows on every release tested, from 1.17 to 1.34. A later
  fix, pull request 141349, is in the release notes of 1.38, which has not been tested.

  @broken-in:>=1.17,<1.38
  Scenario: Quotas of 8Pi and 9Pi are both accepted
    When I create a quota "eight" of manual.storageclass.storage.k8s.io/requests.storage=8Pi
    Then the request is accepted
    When I create a quota "nine" of manual.storageclass.storage.k8s.io/requests.storage=9Pi
    Then the request is accepted
    But with the bug it fails with "must be an integer"
