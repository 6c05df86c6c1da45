@bug:rhbz-1327532 @bug:k8s-24351 @bug:k8s-128266
Feature: In-place resize does not freeze pods that are older than a quota
  No upstream report of this recurrence is known. That moving resizes to a subresource ended it is an inference.

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.32
  Scenario: With in-place resize on, a pod with no resources takes a label under a CPU quota
    Given a pod "p" with no resources
    And a quota "q" of requests.cpu=1
    When I label pod "p" with "touched=yes"
    Then the request is accepted
