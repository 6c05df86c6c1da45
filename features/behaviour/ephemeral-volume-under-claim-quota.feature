@bug:k8s-99643 @bug:k8s-92784
Feature: The claim of an ephemeral volume meets the quota after its pod is admitted
  A pod with a generic ephemeral volume gets its claim from a controller, after the pod has been created. So a quota of
  0 claims admits the pod and refuses the claim, and the refusal appears as a Warning event on the pod. This is by
  design: the documentation says that such claims are held to the quota like any other. These volumes are on by default
  since 1.21.

  @since:1.21
  Scenario: The pod is admitted, and gets an event about its claim
    Given a quota "q" of persistentvolumeclaims=0
    When I create a pod "p" with an ephemeral volume "scratch"
    Then the request is accepted
    And pod "p" has a Warning event "FailedBinding" containing "persistentvolumeclaims "p-scratch" is forbidden: exceeded quota: q"
