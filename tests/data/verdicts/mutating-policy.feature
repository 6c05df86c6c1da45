@since:1.34 @gate:MutatingAdmissionPolicy @needs:disruption
Feature: A mutating admission policy from YAML

  Scenario: It changes the next pod
    Given these objects:
      """
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: "${namespace}-deadline"}
      spec:
        matchConstraints:
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "${namespace}"}}
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
        reinvocationPolicy: Never
        mutations:
          - patchType: JSONPatch
            jsonPatch: {expression: '[JSONPatch{op: "add", path: "/spec/activeDeadlineSeconds", value: 60}]'}
      ---
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: "${namespace}-deadline"}
      spec: {policyName: "${namespace}-deadline"}
      """
    When I create a pod "p" with no resources
    Then pod "p" has:
      """
      spec: {activeDeadlineSeconds: 60}
      """
