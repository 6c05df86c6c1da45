@bug:k8s-111467 @bug:k8s-113329 @bug:k8s-118102 @needs:disruption @needs:no-default-class
Feature: A claim with no class gets a default class that comes later
  A claim is created with no storage class, and a default class is set later. Up to 1.25 the claim stays without a
  class, so no class's quota counts it. Newer releases give it the default, and from then on its 1Gi counts against that
  class's quota. Both are by design: the change was a planned feature, on by default since 1.26, that keeps such claims
  from going without a class for ever.

  # The label makes the volume controller look at the claim now, and not within its 15 seconds.
  Background:
    Given a quota "q" of ${namespace}-late.storageclass.storage.k8s.io/requests.storage=5Gi
    And a claim "data" of 1Gi with no class
    When I make "late" the default storage class
    And I label claim "data" with "touched=yes"

  @since:1.29 @timeout:25
  Scenario: The claim joins the class, and its quota
    Then claim "data" has:
      """
      spec: {storageClassName: "${namespace}-late"}
      """
    And quota "q" has used ${namespace}-late.storageclass.storage.k8s.io/requests.storage=1Gi

  @before:1.26
  Scenario: The claim stays outside the class's quota
    Then quota "q" keeps showing for 1 second:
      | resource                                                       | used |
      | ${namespace}-late.storageclass.storage.k8s.io/requests.storage | 0    |
