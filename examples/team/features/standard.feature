Feature: Our standard quota

  Scenario: A pod takes one of four places
    Given the standard quota for 4 pods
    When I create a pod "web" with requests cpu=250m
    Then there is room for 3 more pods
