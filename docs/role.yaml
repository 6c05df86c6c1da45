# The smallest role that runs the built-in suite on an existing cluster. Bind it with a ClusterRoleBinding.
#
# Kubernetes cannot grant rights "in the namespaces that this user makes", so these hold in EVERY namespace: the holder
# can read every Secret, make pods anywhere, change any quota and delete any namespace. Treat it as a cluster admin's.
# quotaspec itself keeps to its own namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quotaspec
rules:
  # Without these two, the run exits with 3.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch, create]
  # Without any of the rest, the scenarios that need it are skipped, and name it.
  - apiGroups: [""]
    resources: [resourcequotas, limitranges, replicationcontrollers]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
  - apiGroups: [""]
    resources: [pods, podtemplates, persistentvolumeclaims, services, secrets, configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [resourcequotas/status, pods/status, pods/resize]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [apps, batch]
    resources: [deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, create]
  - apiGroups: [networking.k8s.io, resource.k8s.io, quotaspec.example.com]
    resources: [networkpolicies, resourceclaims, gadgets]
    verbs: [get, list, watch, create, delete, deletecollection]
  - apiGroups: [scheduling.k8s.io, node.k8s.io]
    resources: [priorityclasses, runtimeclasses]
    verbs: [list, create, patch, delete]
  # OpenShift
  - apiGroups: [quota.openshift.io]
    resources: [clusterresourcequotas, clusterresourcequotas/status, appliedclusterresourcequotas]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [image.openshift.io, apps.openshift.io, build.openshift.io, template.openshift.io]
    resources: [imagestreams, deploymentconfigs, deploymentconfigs/instantiate, builds, builds/docker, templates]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
