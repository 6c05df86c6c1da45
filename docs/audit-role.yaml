# All that `quotaspec audit` needs. Bind it with a ClusterRoleBinding, or with a RoleBinding in each namespace.
#
# quotaspec asks only for the metadata of Secrets, but Kubernetes has no right for that alone: the holder of this role
# can read their values. Leave secrets out if you would rather have the quotas on them "not checked".
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quotaspec-audit
rules:
  - apiGroups: [""]
    resources: [namespaces, resourcequotas, limitranges, pods, persistentvolumeclaims, replicationcontrollers]
    verbs: [get, list]
  - apiGroups: [apps, batch, autoscaling]
    resources: [deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs, horizontalpodautoscalers]
    verbs: [get, list]
  - apiGroups: [scheduling.k8s.io, storage.k8s.io, node.k8s.io]
    resources: [priorityclasses, storageclasses, runtimeclasses]
    verbs: [get, list]
  # Listed only where a quota counts them. Add each further kind that your quotas count.
  - apiGroups: [""]
    resources: [services, serviceaccounts, configmaps, secrets]
    verbs: [get, list]
  # OpenShift
  - apiGroups: [quota.openshift.io, apps.openshift.io, image.openshift.io]
    resources: [clusterresourcequotas, appliedclusterresourcequotas, deploymentconfigs, imagestreams]
    verbs: [get, list]
