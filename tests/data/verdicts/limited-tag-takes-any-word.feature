@limited:PriorityClass
Feature: The limited tag with a scope

  Scenario: A pod with a class and no quota
    Given a priority class "high"
    When I create a pod "p" with priority class "high"
    Then the request is refused with "insufficient quota"
