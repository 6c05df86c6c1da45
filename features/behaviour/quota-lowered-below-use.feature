@bug:k8s-22509
Feature: A quota can be lowered below what is in use
  In 2016 a reporter lowered a CPU quota to 50m while 100m was in use, and expected the edit to be refused. It was
  accepted, and usage stood above the limit. This is by design: the documentation says that changing a quota does not
  affect what already exists. The pods stay and can be edited, and new ones are refused until there is room. The report
  is closed, and every release from 1.17 to 1.34 behaves so.

  Scenario: The pods stay and can be edited, and a new one is refused
    Given a quota "q" of pods=2
    And a pod "one" with no resources
    And a pod "two" with no resources
    When I set quota "q" to pods=1
    Then the project holds 2 pods
    And quota "q" has used pods=2
    When I label pod "one" with "touched=yes"
    Then the request is accepted
    When I create a pod "three" with no resources
    Then the request is refused with "requested: pods=1, used: pods=2, limited: pods=1"
