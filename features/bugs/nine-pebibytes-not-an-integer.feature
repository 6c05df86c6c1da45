@bug:k8s-112095 @bug:k8s-88965
Feature: A storage class can have a very large quota
  The check for a whole number overflows between 8Pi and 9Pi.

  @broken-in:>=1.17
  Scenario: Quotas of 8Pi and 9Pi are both accepted
    When I create a quota "eight" of manual.storageclass.storage.k8s.io/requests.storage=8Pi
    Then the request is accepted
    When I create a quota "nine" of manual.storageclass.storage.k8s.io/requests.storage=9Pi
    Then the request is accepted
