@since:1.30 @needs:disruption
Feature: An admission policy from YAML

  Scenario: It acts on the next step
    Given these objects:
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: "${namespace}-no"}
      spec:
        matchConstraints:
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "${namespace}"}}
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
        validations: [{expression: "false", message: no pods here}]
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: "${namespace}-no"}
      spec: {policyName: "${namespace}-no", validationActions: [Deny]}
      """
    When I create a pod "p" with no resources
    Then the request is refused with "no pods here"
