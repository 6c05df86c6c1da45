Feature: Limit ranges give defaults and set bounds
  A limit range fills in the requests and limits that a container leaves out. It refuses a pod that is below a minimum,
  above a maximum, or above the allowed ratio of limit to request.

  @conformance @covers:L1
  Scenario: Defaults are applied and merged, bounds are enforced, and edits take effect
    Given a limit range "lr" with:
      | type      | resource | min   | max   | default | default request |
      | Container | cpu      | 50m   | 500m  | 500m    | 100m            |
      | Container | memory   | 100Mi | 500Mi | 500Mi   | 200Mi           |
    When I create a pod "bare" with no resources
    Then pod "bare" has requests cpu=100m, memory=200Mi and limits cpu=500m, memory=500Mi
    When I create a pod "partial" with requests memory=150Mi and limits cpu=300m
    Then pod "partial" has requests cpu=300m, memory=150Mi and limits cpu=300m, memory=500Mi
    When I create a pod "small" with requests cpu=10m
    Then the request is refused with "minimum cpu usage per Container is 50m, but request is 10m"
    When I change limit range "lr" to:
      | type      | resource | min | max  |
      | Container | cpu      | 9m  | 500m |
    And I create a pod "small" with requests cpu=10m
    Then the request is accepted
    When I create a pod "large" with limits cpu=600m
    Then the request is refused with "maximum cpu usage per Container is 500m, but limit is 600m"
    When I delete limit range "lr"
    And I create a pod "large" with limits cpu=600m
    Then the request is accepted

  @conformance @covers:L2
  Scenario: Limit ranges are patched, listed across projects and deleted as a collection
    Given a limit range "here" with:
      | type | resource | max |
      | Pod  | cpu      | 1   |
    And I label limit range "here" with "set=${namespace}"
    And a project "second" labelled "team=b"
    And a limit range "there" with:
      | type | resource | max |
      | Pod  | cpu      | 2   |
    When I label limit range "there" with "set=${namespace}"
    Then listing limit ranges labelled "set=${namespace}" across projects gives "here, there"
    When I delete the limit ranges labelled "set=${namespace}"
    Then listing limit ranges labelled "set=${namespace}" across projects gives "here"

  @covers:OCP-12139
  Scenario: A limit of more than 4 times the request is refused
    Given a limit range "lr" with:
      | type      | resource | max ratio |
      | Container | cpu      | 4         |
    When I create a pod "even" with requests cpu=100m and limits cpu=400m
    Then the request is accepted
    When I create a pod "steep" with requests cpu=100m and limits cpu=500m
    Then the request is refused with "cpu max limit to request ratio per Container is 4, but provided ratio is 5"

  Scenario: The maximum for a Pod holds for the sum of its containers
    Given a limit range "lr" with:
      | type | resource | max |
      | Pod  | cpu      | 1   |
    When I create a pod "p" with limits cpu=600m and a container "helper" with limits cpu=600m
    Then the request is refused with "maximum cpu usage per Pod is 1, but limit is 1200m"

  Scenario: A maximum for a Pod gives no default, so a pod must state its limit
    Given a limit range "lr" with:
      | type | resource | max |
      | Pod  | memory   | 1Gi |
    When I create a pod "p" with no resources
    Then the request is refused with "No limit is specified"

  Scenario: An init container is held to the maximum too
    Given a limit range "lr" with:
      | type      | resource | max  |
      | Container | cpu      | 500m |
    When I create a pod "p" with limits cpu=100m and an init container "setup" with limits cpu=1
    Then the request is refused with "maximum cpu usage per Container is 500m, but limit is 1"

  Scenario: The bounds themselves are allowed
    Given a limit range "lr" with:
      | type      | resource | min   | max |
      | Container | memory   | 128Mi | 1Gi |
    When I create a pod "p" with requests memory=128Mi and limits memory=1024Mi
    Then the request is accepted
