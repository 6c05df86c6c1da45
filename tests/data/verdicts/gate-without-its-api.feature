@since:1.34 @gate:MutatingAdmissionPolicy
Feature: A gate whose API is off by default

  Scenario: The cluster starts
    Given a quota "q" of pods=1
    Then quota "q" has used pods=0
