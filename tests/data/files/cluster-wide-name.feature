Feature: A bundle with a cluster-wide object

  Scenario: The file loads
    When I create the objects in "cluster-wide-name.yaml"
    Then the request is accepted
