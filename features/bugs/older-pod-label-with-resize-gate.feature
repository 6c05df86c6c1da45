@bug:rhbz-1327532 @bug:k8s-24351 @bug:k8s-128266
Feature: In-place resize does not freeze pods that are older than a quota
  A pod with no resources is created, and a CPU quota is added later. With the InPlacePodVerticalScaling gate on, even a
  new label on the pod was refused with "must specify requests.cpu", as was first reported in 2016. The label should be
  accepted. The fault shows from 1.29 to 1.31 and is gone in 1.32, probably because that release separated resizes from
  other edits of a pod. No upstream report of this recurrence is known.

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.32
  Scenario: With in-place resize on, a pod with no resources takes a label under a CPU quota
    Given a pod "p" with no resources
    And a quota "q" of requests.cpu=1
    When I label pod "p" with "touched=yes"
    Then the request is accepted
    But with the bug it fails with "failed quota: q: must specify requests.cpu"
