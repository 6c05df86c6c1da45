Feature: Quotas that count only some pods
  A scope narrows a quota to some of the pods: those with or without a deadline, with or without requests and limits, or
  with affinity to other namespaces. The quota neither charges nor refuses the rest.

  Scenario Outline: Quotas scoped to <first> and to <second> each count their own pods
    Given a quota "first" of pods=5 scoped to <first>
    And a quota "second" of pods=5 scoped to <second>
    When I create a pod "one" with <a pod of the first>
    Then quota "first" has used pods=1
    And quota "second" has used pods=0
    When I delete pod "one"
    Then quota "first" has used pods=0
    When I create a pod "two" with <a pod of the second>
    Then quota "second" has used pods=1
    And quota "first" has used pods=0

    @conformance @covers:K12 @covers:OCP-12086 @covers:I15
    Examples:
      | first       | second         | a pod of the first       | a pod of the second |
      | Terminating | NotTerminating | a deadline of 60 seconds | no resources        |

    @conformance @covers:K13 @covers:OCP-11983 @covers:I15
    Examples:
      | first      | second        | a pod of the first | a pod of the second |
      | BestEffort | NotBestEffort | no resources       | requests cpu=100m   |

    @covers:K19 @covers:K20
    Examples: With scope selectors
      | first              | second                | a pod of the first       | a pod of the second |
      | BestEffort Exists  | NotBestEffort Exists  | no resources             | requests cpu=100m   |
      | Terminating Exists | NotTerminating Exists | a deadline of 60 seconds | no resources        |

  @covers:OCP-10801 @covers:OCP-11251 @covers:OCP-11568 @covers:OCP-11780 @covers:OCP-11348
  Scenario Outline: A full quota scoped to <scopes> refuses only its own pods
    Given a quota "q" of pods=0 scoped to <scopes>
    When I create a pod "outside" with <outside>
    Then the request is accepted
    When I create a pod "inside" with <inside>
    Then the request is refused with "exceeded quota: q"

    Examples:
      | scopes                     | inside                   | outside                  |
      | BestEffort                 | no resources             | limits memory=64Mi       |
      | NotBestEffort              | limits memory=64Mi       | no resources             |
      | Terminating                | a deadline of 60 seconds | no resources             |
      | NotTerminating             | no resources             | a deadline of 60 seconds |
      | BestEffort and Terminating | a deadline of 60 seconds | no resources             |

  Scenario: A scoped compute quota asks only its own pods for their resources
    Given a quota "q" of requests.cpu=1 scoped to Terminating
    When I create a pod "long" with no resources
    Then the request is accepted
    When I create a pod "short" with a deadline of 60 seconds
    Then the request is refused with "must specify requests.cpu"

  @since:1.22 @covers:K28 @covers:I15
  Scenario Outline: A pod with affinity <reach> is charged <charge> in the cross-namespace scope
    Given a quota "q" of pods=5 scoped to CrossNamespacePodAffinity
    When I create a pod "p" with affinity <reach>
    Then quota "q" has used pods=<charge>

    Examples:
      | reach                  | charge |
      | within its namespace   | 0      |
      | to a named namespace   | 1      |
      | to selected namespaces | 1      |
