@slow @bug:k8s-90597 @bug:k8s-133737
Feature: One custom kind that cannot be listed does not stop every quota
  The first reporter upgraded cert-manager, whose kinds got a new version, with a webhook that was set up wrongly.
  Quotas were then no longer updated. The second saw the same after a restart of the controller manager, because of
  Kubescape's kinds. At its start the quota controller waits for a list of every kind, so one that cannot be listed
  keeps it from counting any: room is never given back, and a new quota gets no status and so is not enforced. Quotas
  on other kinds should go on working. The first report was closed as stale, and the second is open.

  Background:
    Given these objects:
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.example.com}
      spec:
        group: example.com
        scope: Namespaced
        names: {plural: widgets, kind: Widget}
        versions:
          - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
      ---
      apiVersion: example.com/v1
      kind: Widget
      metadata: {name: stored-as-v1}
      """
    And I patch crd "widgets.example.com" with:
      """
      spec:
        versions:
          - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
          - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
        conversion:
          strategy: Webhook
          webhook:
            conversionReviewVersions: [v1]
            clientConfig: {service: {name: absent, namespace: "${namespace}"}}
      """

  @own-cluster @timeout:45 @broken-in:>=1.18
  Scenario: After a restart, a deleted pod gives its room back
    Given a quota "quota" of pods=1
    And a pod "web" with no resources
    When I restart the controller manager
    And I delete pod "web"
    Then quota "quota" has used pods=0
    But with the bug it fails with "pods 0 1"

  @own-cluster @timeout:20 @broken-in:>=1.18
  Scenario: After a restart, a new quota is enforced
    When I restart the controller manager
    And I create a quota "quota" of pods=0
    And I create a pod "web" with no resources
    Then the request is refused with "exceeded quota: quota"
    But with the bug it fails with "The request was accepted"
