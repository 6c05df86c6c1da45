# What a run needs on an existing cluster. Bind it with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quotaspec
rules:
  # Required: without these no scenario can run.
  - apiGroups: [""]
    resources: [namespaces, resourcequotas, resourcequotas/status, limitranges, persistentvolumeclaims, serviceaccounts]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
  # The rest is optional: a scenario that needs a missing permission is skipped, and names it.
  - apiGroups: [""]
    resources: [pods, pods/status, pods/resize, replicationcontrollers, services, secrets, configmaps, events]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
  - apiGroups: [apps, batch, networking.k8s.io, resource.k8s.io, quotaspec.example.com]
    resources: [deployments, replicasets, statefulsets, jobs, cronjobs, networkpolicies, resourceclaims, gadgets]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
  - apiGroups: [scheduling.k8s.io, node.k8s.io]
    resources: [priorityclasses, runtimeclasses]
    verbs: [list, create, patch, delete]
  - apiGroups: [quota.openshift.io, image.openshift.io, apps.openshift.io, template.openshift.io]
    resources:
      - clusterresourcequotas
      - clusterresourcequotas/status
      - appliedclusterresourcequotas
      - imagestreams
      - deploymentconfigs
      - deploymentconfigs/instantiate
      - templates
    verbs: [get, list, watch, create, patch, delete, deletecollection]
