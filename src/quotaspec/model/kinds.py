"""The one table of what Kubernetes' kinds mean to a scenario. A platform adds its own kinds to it."""

import enum
from dataclasses import dataclass

from quotaspec.model.fields import Json, dig

PODS = "pods"
QUOTAS = "resourcequotas"
LIMIT_RANGES = "limitranges"
CLAIMS = "persistentvolumeclaims"
NAMESPACES = "namespaces"
ACCOUNTS = "serviceaccounts"
SECRETS = "secrets"
CONFIG_MAPS = "configmaps"
SERVICES = "services"
EVENTS = "events"
NODES = "nodes"
CONTROLLERS = "replicationcontrollers"
REPLICA_SETS = "replicasets.apps"
DEPLOYMENTS = "deployments.apps"
STATEFUL_SETS = "statefulsets.apps"
DAEMON_SETS = "daemonsets.apps"
REVISIONS = "controllerrevisions.apps"
AUTOSCALERS = "horizontalpodautoscalers.autoscaling"
JOBS = "jobs.batch"
CRON_JOBS = "cronjobs.batch"
RESOURCE_CLAIMS = "resourceclaims.resource.k8s.io"
PRIORITY_CLASSES = "priorityclasses.scheduling.k8s.io"
RUNTIME_CLASSES = "runtimeclasses.node.k8s.io"
STORAGE_CLASSES = "storageclasses.storage.k8s.io"
DEFINITIONS = "customresourcedefinitions.apiextensions.k8s.io"
GADGETS = "gadgets.quotaspec.example.com"
ADMISSION_GROUP = "admissionregistration.k8s.io"
SYSTEM_CLASSES = ("system-cluster-critical", "system-node-critical")  # priority classes that every cluster has


def is_default_class(storage_class: Json) -> bool:
    return bool(dig(storage_class, "metadata", "annotations", "storageclass.kubernetes.io/is-default-class") == "true")


class Role(enum.Enum):
    QUOTA = enum.auto()
    LIMITS = enum.auto()
    POD = enum.auto()
    WORKLOAD = enum.auto()
    WEBHOOK = enum.auto()
    INERT = enum.auto()  # does nothing to other tenants, within the limits that the guards set
    UNKNOWN = enum.auto()  # not in the table, so it may do anything


@dataclass(frozen=True)
class KindFacts:
    role: Role
    pod_at: tuple[str, ...] | None = None  # where its pod, or its pod template, is
    makes: tuple[str, ...] = ()  # what its controller makes, at any remove
    default_names: tuple[str, ...] = ()  # the objects that every new namespace gets
    only_selector_parks: bool = False  # its helper pods inherit its node selector, and not its scheduler

    @property
    def is_policy(self) -> bool:
        return self.role in (Role.QUOTA, Role.LIMITS)


UNKNOWN = KindFacts(Role.UNKNOWN)
TEMPLATE = ("spec", "template")
_INERT = (
    *(NAMESPACES, SECRETS, SERVICES, CLAIMS, EVENTS, GADGETS, RESOURCE_CLAIMS, "endpoints", "podtemplates"),
    *("roles.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io", "networkpolicies.networking.k8s.io"),
    *("poddisruptionbudgets.policy", AUTOSCALERS, "leases.coordination.k8s.io"),
    *("resourceclaimtemplates.resource.k8s.io", REVISIONS, "events.events.k8s.io"),
    # These do nothing until an object names them.
    *(PRIORITY_CLASSES, RUNTIME_CLASSES, STORAGE_CLASSES, "volumeattributesclasses.storage.k8s.io"),
    *("deviceclasses.resource.k8s.io", "clusterroles.rbac.authorization.k8s.io"),
)
KINDS = {
    QUOTAS: KindFacts(Role.QUOTA),
    LIMIT_RANGES: KindFacts(Role.LIMITS),
    PODS: KindFacts(Role.POD, pod_at=()),
    CONTROLLERS: KindFacts(Role.WORKLOAD, TEMPLATE, (PODS,)),
    REPLICA_SETS: KindFacts(Role.WORKLOAD, TEMPLATE, (PODS,)),
    DEPLOYMENTS: KindFacts(Role.WORKLOAD, TEMPLATE, (REPLICA_SETS, PODS)),
    STATEFUL_SETS: KindFacts(Role.WORKLOAD, TEMPLATE, (PODS,)),
    DAEMON_SETS: KindFacts(Role.WORKLOAD, TEMPLATE, (PODS,)),
    JOBS: KindFacts(Role.WORKLOAD, TEMPLATE, (PODS,)),
    CRON_JOBS: KindFacts(Role.WORKLOAD, ("spec", "jobTemplate", *TEMPLATE), (JOBS, PODS)),
    ACCOUNTS: KindFacts(Role.INERT, default_names=("default",)),
    CONFIG_MAPS: KindFacts(Role.INERT, default_names=("kube-root-ca.crt",)),
    f"mutatingwebhookconfigurations.{ADMISSION_GROUP}": KindFacts(Role.WEBHOOK),
    f"validatingwebhookconfigurations.{ADMISSION_GROUP}": KindFacts(Role.WEBHOOK),
    **dict.fromkeys(_INERT, KindFacts(Role.INERT)),
}
