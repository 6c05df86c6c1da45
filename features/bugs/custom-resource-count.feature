@bug:k8s-67239 @bug:k8s-53777
Feature: Custom resources can be counted
  In 2018 a reporter set a count/ quota of 1 on a custom resource. The quota never showed any usage for it, and even the
  first object was refused with "status unknown for quota". Custom resources should be counted like built-in kinds:
  charged, refused at the limit, and released when deleted. The maintainers took this as a missing feature and added it
  in 1.15.

  @needs:custom-kind @covers:K11 @covers:I18
  Scenario: A second custom resource is refused, and deleting the first frees its place
    Given a quota "q" of count/gadgets.quotaspec.example.com=1
    And a gadget "one"
    When I create a gadget "two"
    Then the request is refused with "exceeded quota: q, requested: count/gadgets.quotaspec.example.com=1"
    When I delete gadget "one"
    Then quota "q" has used count/gadgets.quotaspec.example.com=0
