"""What a cluster has of what @needs: and @gate: ask for. Each is found by discovery or by a probe.

Absent is a skip. Present and unwell is not: such a probe raises, and is tried again for the next scenario.
"""

import re
from collections.abc import Callable

from packaging.version import Version

from quotaspec.kube.permissions import permits
from quotaspec.model import labels
from quotaspec.model.answer import Cause, quotas_named
from quotaspec.model.capabilities import Capability
from quotaspec.model.errors import Broken, Interference, Missing
from quotaspec.model.fields import differences, dig, name_of
from quotaspec.model.kinds import ADMISSION_GROUP, CONFIG_MAPS, GADGETS, SECRETS, STORAGE_CLASSES, is_default_class
from quotaspec.model.override import TRIAL_LIMIT, overridden
from quotaspec.model.pods import pod_spec
from quotaspec.policy import openshift
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.pod_trial import POD_ADMISSION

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
_RESOURCES: dict[str, str] = {
    Capability.CLUSTER_QUOTA: openshift.CLUSTER_QUOTAS,
    Capability.IMAGE_STREAMS: openshift.IMAGE_STREAMS,
    Capability.DEPLOYMENT_CONFIGS: openshift.DEPLOYMENT_CONFIGS,
    Capability.FLOORED_OVERRIDE: openshift.OVERRIDES,
    Capability.CUSTOM_KIND: GADGETS,
}


def on_by_default(gate: str, release: Version) -> bool:
    return gate in ON_BY_DEFAULT and release >= ON_BY_DEFAULT[gate]


class Capabilities:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._known: dict[str, str | None] = {}
        self._metrics: str | None = None
        self._probes: dict[str, Callable[[], str | None]] = {
            Capability.OVERRIDE: self._override,
            Capability.PLAIN_OVERRIDE: self._plain_override,
            Capability.NO_IMAGE_STREAMS: lambda: (
                "image streams are served" if self._registered(openshift.IMAGE_STREAMS) else None
            ),
            Capability.NO_DEFAULT_CLASS: self._no_default_class,
            Capability.BARE_PROJECTS: self._bare_projects,
            Capability.IMPERSONATION: lambda: (
                None if permits(cluster.api, "impersonate", "users") else "you may not impersonate"
            ),
            Capability.DISRUPTION: lambda: (
                None if cluster.may_disrupt else "tenants may be affected; see --allow-disruption"
            ),
        }

    def lack(self, name: str) -> str | None:
        """Why a named capability, or a resource given as plural.group, is missing."""
        if name not in self._known:
            try:
                self._known[name] = (
                    self._probes[name]() if name in self._probes else self._served(_RESOURCES.get(name, name))
                )
            except Missing as missing:
                self._known[name] = str(missing)
        return self._known[name]

    def require(self, name: str) -> None:
        if reason := self.lack(name):
            raise Missing(f"needs {name}: {reason}")

    def gate_is_on(self, gate: str) -> bool:
        """Servers from 1.26 publish their gates as metrics."""
        if self._metrics is None:
            status, text = self._cluster.api.ping("/metrics")
            if status not in (200, 403, 404):
                raise Broken(f"the server's metrics, which name its feature gates, got {status or text}")
            self._metrics = "\n".join(re.findall(r"^kubernetes_feature_enabled.*", text, re.M))
        return bool(re.search(rf'name="{gate}",.*\}} 1$', self._metrics, re.M))

    def _served(self, resource: str) -> str | None:
        return None if self._cluster.kinds.find(resource) else f"{resource} is not served"

    def _registered(self, resource: str) -> bool:
        return self._cluster.kinds.registered(resource.partition(".")[2])

    def _override(self) -> str | None:
        cluster = self._cluster
        if cluster.handle.no_webhook:
            return f"the cluster cannot reach our webhook: {cluster.handle.no_webhook}"
        answer = cluster.dry_run_pod(cluster.opted_in_namespace, pod_spec(limits={"memory": TRIAL_LIMIT}))
        if answer.accepted and not differences(
            overridden(TRIAL_LIMIT), answer.body["spec"]["containers"][0]["resources"]
        ):
            return None
        if not answer.refused:
            answer.require()
        if not self._has_override_webhook():
            return "no webhook overrides pods"
        if answer.refused:
            ranges = [name_of(each) for each in cluster.own_policies if each["kind"] == "LimitRange"]
            names = (
                quotas_named(answer.message) or (ranges if answer.cause is not Cause.POLICY else ()) or [POD_ADMISSION]
            )
            raise Interference(f"The cluster refuses the pod that would show the override's ratios: {answer}", *names)
        plain = cluster.dry_run_pod(cluster.canary_namespace, pod_spec(limits={"memory": TRIAL_LIMIT}))
        if plain.accepted and plain.body["spec"]["containers"] == answer.body["spec"]["containers"]:
            raise Broken("the resource override is registered but down: it leaves an opted-in pod as it is")
        return "the override has other ratios than 200 / 6 / 60"

    def _has_override_webhook(self) -> bool:
        path = self._cluster.kinds[f"mutatingwebhookconfigurations.{ADMISSION_GROUP}"].path()
        configurations = self._cluster.api.request("GET", path).body.get("items") or ()
        selectors = [hook.get("namespaceSelector") for each in configurations for hook in each.get("webhooks") or ()]
        return self._registered(openshift.OVERRIDES) or labels.OVERRIDE_OPT_IN in str(selectors)

    def _plain_override(self) -> str | None:
        if self._registered(openshift.OVERRIDES):
            return "the cluster's override raises requests to the minimum"
        return self.lack(Capability.OVERRIDE)

    def _no_default_class(self) -> str | None:
        for item in self._cluster.api.items(self._cluster.kinds[STORAGE_CLASSES].path()):
            if is_default_class(item) and not dig(item, "metadata", "labels", labels.RUN):
                return f'"{name_of(item)}" is the default storage class'
        return None

    def _bare_projects(self) -> str | None:
        cluster = self._cluster
        extras: list[str] = []
        for resource in (SECRETS, CONFIG_MAPS):
            cluster.await_defaults(cluster.canary_namespace, resource)
            extras += map(name_of, cluster.api.items(cluster.kinds[resource].path(cluster.canary_namespace)))
        if openshift.is_openshift(cluster.kinds) or any(
            not re.match(r"default-token-|kube-root-ca", name) for name in extras
        ):
            return "new projects get secrets or config maps beyond those of Kubernetes"
        return None
