@bug:k8s-124360 @bug:k8s-131549
Feature: A quota can be scoped to a volume attributes class
  1.33 takes such a quota, but by default does not enforce it.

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
