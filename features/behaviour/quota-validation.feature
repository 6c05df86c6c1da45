Feature: Which quotas are valid
  The server refuses a quota with a malformed limit, with scopes that contradict each other, or with a resource that its
  scope cannot limit. A quota's scopes cannot be changed once it exists.

  @covers:OCP-11000
  Scenario Outline: A quota of <limit> is invalid
    When I create a quota "q" of <limit>
    Then the request is refused with "<reason>"

    Examples:
      | limit                      | reason                                    |
      | requests.storage=-2Gi      | must be greater than or equal to 0        |
      | persistentvolumeclaims=-1  | must be greater than or equal to 0        |
      | persistentvolumeclaims=1.5 | must be an integer                        |
      | gadgets=1                  | must be a standard resource type or fully |

  @covers:OCP-11000
  Scenario: A storage quota of 1.5 is accepted, and one of 1/2 is not
    When I create a quota "odd" of requests.storage=1.5
    Then quota "odd" shows:
      | resource         | used | hard  |
      | requests.storage | 0    | 1500m |
    When I create:
      """
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: malformed}
      spec:
        hard: {requests.storage: 1/2}
      """
    Then the request is refused with "quantities must match the regular expression"

  @covers:OCP-11636 @covers:OCP-11827
  Scenario Outline: The scopes <scopes> conflict
    When I create a quota "q" of pods=1 scoped to <scopes>
    Then the request is refused with "conflicting scopes"

    Examples:
      | scopes                         |
      | BestEffort and NotBestEffort   |
      | Terminating and NotTerminating |

  Scenario Outline: The scope <scope> cannot limit <resource>
    When I create a quota "q" of <resource>=1 scoped to <scope>
    Then the request is refused with "unsupported scope applied to resource"

    Examples:
      | scope       | resource |
      | BestEffort  | cpu      |
      | Terminating | services |

  Scenario: A quota's scopes cannot be changed
    Given a quota "q" of pods=1 scoped to BestEffort
    When I patch quota "q" with:
      """
      spec: {scopes: [NotBestEffort]}
      """
    Then the request is refused with "field is immutable"
