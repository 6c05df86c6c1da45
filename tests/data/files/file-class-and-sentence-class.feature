Feature: A quota from a file, and a pod from a sentence

  Scenario: The quota covers the pod
    Given these objects:
      """
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: q}
      spec:
        hard: {pods: 0}
        scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
      """
    And a priority class "high"
    When I create a pod "p" with priority class "high"
    Then the request is refused with "exceeded quota: q"
