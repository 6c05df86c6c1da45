@bug:k8s-99643 @bug:k8s-92784
Feature: The claim of an ephemeral volume meets the quota after its pod is admitted

  @since:1.21
  Scenario: The pod is admitted, and gets an event about its claim
    Given a quota "q" of persistentvolumeclaims=0
    When I create a pod "p" with an ephemeral volume "scratch"
    Then the request is accepted
    And pod "p" has a Warning event "FailedBinding" containing "persistentvolumeclaims "p-scratch" is forbidden: exceeded quota: q"
