Feature: The built-in priority classes

  Scenario: A pod names one
    When I create a pod "p" with priority class "system-cluster-critical"
    Then the request is accepted

  Scenario: A quota names one
    Given a quota "q" of pods=0 scoped to PriorityClass In system-cluster-critical
    When I create:
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        priorityClassName: system-cluster-critical
        containers: [{name: app, image: example.invalid/none}]
      """
    Then the request is refused with "exceeded quota: q"
