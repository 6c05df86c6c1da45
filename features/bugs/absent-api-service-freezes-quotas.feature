@slow @bug:k8s-135796
Feature: An add-on's API that is down does not stop every quota
  The reporter's controller manager restarted while Calico's API server was restarting too. From then on usage only
  rose, and a change to a quota did not reach its status, until the APIService was removed. Quotas should go on working
  while an add-on is down. The report is closed. Here the add-on is down from the start, so its kinds are never
  discovered, and usage does not freeze. One that is discovered and then cannot be listed is the case of
  broken-conversion-freezes-quotas.feature.

  @own-cluster @timeout:60
  Scenario: After a restart, room is given back and a new limit is enforced
    Given a quota "quota" of pods=1
    And a pod "web" with no resources
    And these objects:
      """
      apiVersion: apiregistration.k8s.io/v1
      kind: APIService
      metadata: {name: v3.network.example.com}
      spec:
        group: network.example.com
        version: v3
        groupPriorityMinimum: 1500
        versionPriority: 200
        insecureSkipTLSVerify: true
        service: {name: absent, namespace: "${namespace}"}
      """
    Then apiservice "v3.network.example.com" has:
      """
      status:
        conditions: [{type: Available, status: "False", reason: ServiceNotFound}]
      """
    When I restart the controller manager
    And I delete pod "web"
    Then quota "quota" has used pods=0
    When I set quota "quota" to pods=0
    And I create a pod "late" with no resources
    Then the request is refused with "limited: pods=0"
