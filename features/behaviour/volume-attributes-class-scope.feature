@bug:k8s-124360 @bug:k8s-131549
Feature: A quota can be scoped to a volume attributes class
  A quota with the VolumeAttributesClass scope counts only the claims that name a given attributes class. With 0 claims
  allowed for the class fast, a plain claim is admitted and one that names fast is refused. The differences between
  releases are by design, as the feature came in stages. Up to 1.32 the scope is refused as unsupported. 1.33 takes such
  a quota but by default does not enforce it, and 1.34 enforces it.

  @since:1.34
  Scenario: Only the claim that names the class is refused
    Given a quota "q" of persistentvolumeclaims=0 scoped to VolumeAttributesClass In fast
    When I create a claim "plain" of 1Gi
    Then the request is accepted
    When I create a claim "fast" of 1Gi with attributes class "fast"
    Then the request is refused with "exceeded quota: q, requested: persistentvolumeclaims=1"

  @before:1.33
  Scenario: Older releases do not know the scope
    When I create a quota "q" of persistentvolumeclaims=0 scoped to VolumeAttributesClass In fast
    Then the request is refused with ""VolumeAttributesClass": unsupported scope"
