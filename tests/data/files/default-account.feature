Feature: An onboarding file that sets up the default account

  Scenario: The file loads
    When I create the objects in "default-account.yaml"
    Then the request is accepted
