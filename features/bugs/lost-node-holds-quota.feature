@slow @bug:k8s-113293
Feature: A deleted pod on a lost node gives its room back when its grace period is over
  The reporter stopped the kubelet under a pod that filled its quota. The pod was marked for deletion and stayed, since
  no kubelet was left to confirm it, and its room did not come back when its grace period ended. Such a pod is meant to
  stop counting then, so that a replacement can start. The reporter points out that the grace period is added twice.
  Nor does anything make the controller count again at that time, so the room comes back only with the next full
  recount, up to five minutes later. The report was closed as stale, with no fix.

  Background:
    Given a quota "quota" of pods=1, limits.cpu=2
    And a running pod "web" with limits cpu=2 and node "worker" and a grace period of 2 seconds
    And node "worker" is lost

  @own-cluster @timeout:15 @broken-in:>=1.18
  Scenario: With a grace period of 2 seconds, the room is back within 15
    When I delete pod "web"
    Then quota "quota" has used pods=0, limits.cpu=0
    But with the bug it fails with "pods 0 1"
    When I create a pod "replacement" with limits cpu=2
    Then the request is accepted
