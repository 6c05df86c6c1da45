"""What @needs: can ask for. Each is found by discovery or by a probe, never by the type of cluster."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from packaging.version import Version

from quotaspec.model import labels
from quotaspec.model.errors import Missing
from quotaspec.model.fields import differences, dig, name_of
from quotaspec.model.override import overridden
from quotaspec.model.pods import manifest, pod_spec

if TYPE_CHECKING:  # lint needs the names below, but no client
    from quotaspec.policy.cluster import Cluster

Probe = Callable[["Cluster"], str | None]
"""Says why the capability is missing, or returns None."""

# A server forgets a gate some releases after it is switched on for good, so these cannot be asked for by name.
ON_BY_DEFAULT = {
    "PodOverhead": Version("1.18"),
    "ServiceLBNodePortControl": Version("1.22"),
    "SidecarContainers": Version("1.29"),
    "InPlacePodVerticalScaling": Version("1.33"),
    "PodLevelResources": Version("1.34"),
    "VolumeAttributesClass": Version("1.34"),
    "DynamicResourceAllocation": Version("1.34"),
}


def _served(resource: str) -> Probe:
    return lambda cluster: None if cluster.kinds.find(resource) else f"{resource} is not served"


def _override(cluster: Cluster) -> str | None:
    cluster.await_furniture(cluster.canary_namespace, "serviceaccounts")
    pod = manifest("Pod", "probe", spec=pod_spec(limits={"memory": "1Gi"}))
    path = cluster.kinds["pods"].path(cluster.canary_namespace)
    answer = cluster.api.request("POST", path, pod, {"dryRun": "All"})
    if not answer.accepted:
        return f"a trial pod got {answer}"
    resources = answer.body["spec"]["containers"][0]["resources"]
    if differences(overridden("1Gi"), resources):
        return "no webhook overrides pods with the ratios 200 / 6 / 60"
    return None


def _plain_override(cluster: Cluster) -> str | None:
    is_openshifts = not lack(cluster, "openshift-override")
    return lack(cluster, "override") or ("OpenShift's raises requests to the minimum" if is_openshifts else None)


def _no_default_class(cluster: Cluster) -> str | None:
    for item in cluster.api.get("/apis/storage.k8s.io/v1/storageclasses")["items"]:
        default = dig(item, "metadata", "annotations", "storageclass.kubernetes.io/is-default-class") == "true"
        if default and not dig(item, "metadata", "labels", labels.RUN):
            return f'"{name_of(item)}" is the default storage class'
    return None


def _bare_projects(cluster: Cluster) -> str | None:
    extras: list[str] = []
    for resource in ("secrets", "configmaps"):
        cluster.await_furniture(cluster.canary_namespace, resource)
        extras += map(name_of, cluster.api.get(cluster.kinds[resource].path(cluster.canary_namespace))["items"])
    if cluster.openshift or any(not re.match(r"default-token-|kube-root-ca", name) for name in extras):
        return "new projects get secrets or config maps beyond those of Kubernetes"
    return None


CAPABILITIES: dict[str, Probe] = {
    "cluster-quota": _served("clusterresourcequotas.quota.openshift.io"),
    "image-streams": _served("imagestreams.image.openshift.io"),
    "deployment-configs": _served("deploymentconfigs.apps.openshift.io"),
    "override": _override,
    "openshift-override": _served("clusterresourceoverrides.admission.autoscaling.openshift.io"),
    "plain-override": _plain_override,
    "no-image-streams": lambda cluster: None if lack(cluster, "image-streams") else "image streams are served",
    "no-default-class": _no_default_class,
    "custom-kind": _served("gadgets.quotaspec.example.com"),
    "bare-projects": _bare_projects,
    "impersonation": lambda cluster: None if cluster.permits("impersonate", "users") else "you may not impersonate",
    "disruption": lambda cluster: None if cluster.may_disrupt else "tenants may be affected; see --allow-disruption",
}


def lack(cluster: Cluster, name: str) -> str | None:
    """Why a named capability, or a resource given as plural.group, is missing."""
    if name not in cluster.capabilities:
        try:
            cluster.capabilities[name] = CAPABILITIES.get(name, _served(name))(cluster)
        except Missing as missing:
            cluster.capabilities[name] = str(missing)
    return cluster.capabilities[name]


def on_by_default(gate: str, release: Version) -> bool:
    return gate in ON_BY_DEFAULT and release >= ON_BY_DEFAULT[gate]


def gate_is_on(cluster: Cluster, gate: str) -> bool:
    """Servers from 1.26 publish their gates as metrics."""
    key = f"gate:{gate}"
    if key not in cluster.capabilities:
        pattern = rf'^kubernetes_feature_enabled\{{name="{gate}",.*\}} 1$'
        cluster.capabilities[key] = None if re.search(pattern, cluster.api.ping("/metrics")[1], re.M) else "off"
    return cluster.capabilities[key] is None
