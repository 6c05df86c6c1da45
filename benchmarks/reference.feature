Feature: The reference scenario of the benchmarks

  Scenario: A secret is charged, blocks a second, and is released
    Given a quota "q" of secrets=1
    When I create a secret "first"
    Then quota "q" has used secrets=1
    When I create a secret "second"
    Then the request is refused with "exceeded quota"
    When I delete secret "first"
    Then quota "q" has used secrets=0
