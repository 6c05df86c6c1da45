"""What the quota controller counts, and waiting until it has."""

import re

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind, Kinds
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import named, wait
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.quantity import quantity, same_quantity

CLUSTER_QUOTAS = "clusterresourcequotas.quota.openshift.io"
APPLIED_QUOTAS = f"applied{CLUSTER_QUOTAS}"
IMAGE_STREAMS = "imagestreams.image.openshift.io"
_PROBE = "quotaspec-count"

_KEYS = {
    r"pods|((requests|limits)\.)?(cpu|memory|ephemeral-storage)|(requests\.)?hugepages-.+|requests\..+/.+": "pods",
    r"(.+\.storageclass\.storage\.k8s\.io/)?(persistentvolumeclaims|requests\.storage)": "persistentvolumeclaims",
    r"services(\.nodeports|\.loadbalancers)?": "services",
    r".+\.deviceclass\.resource\.k8s\.io/devices": "resourceclaims.resource.k8s.io",
    r"openshift\.io/imagestreams": IMAGE_STREAMS,
    r"(secrets|configmaps|replicationcontrollers|resourcequotas)": r"\1",
    r"count/(?!events$|events\.)(.+)": r"\1",
}


def counted_kind(key: str, kinds: Kinds) -> Kind | None:
    """The kind behind a quota's key, or None if nothing counts that key."""
    for pattern, resource in _KEYS.items():
        if match := re.fullmatch(pattern, key):
            name = match.expand(resource)
            kind = kinds.find(name)
            countable = kind and kind.namespaced and kind.verbs >= {"create", "list", "watch", "delete"}
            return kind if kind and countable and kind.resource == name else None
    return None


def quota_limits(quota: Json) -> Json:
    limits = dig(quota, "spec", "hard") or dig(quota, "spec", "quota", "hard")
    return limits if isinstance(limits, dict) else {}


def quota_status(quota: Json) -> Json:
    """The hard and used figures of a quota, or the totals of a cluster quota."""
    status: Json = dig(quota, "status", "total") or quota.get("status") or {}
    return status


def uncounted(quotas: list[Json], kinds: Kinds) -> str | None:
    """Names the first quota whose status does not yet follow its spec."""
    for quota in quotas:
        limits, status = quota_limits(quota), quota_status(quota)
        hard, used = status.get("hard") or {}, status.get("used") or {}
        late = [key for key in {*limits, *hard} if not same_quantity(limits.get(key), hard.get(key))]
        late += [key for key in limits if key not in used and counted_kind(key, kinds)]
        if late:
            keys = ", ".join(sorted(set(late)))
            return f'Quota "{name_of(quota)}" got no status for {keys}: is the quota controller running?'
    return None


def catch_up(api: Api, kinds: Kinds, namespace: str, wanted: set[Kind], seconds: float) -> bool:
    """Wait until the controller's caches hold the objects that a quota is about to count. Says if a probe was needed.

    The controller counts a new quota once, from caches that lag, and a creation does not make it count again. So an
    object made just before the quota could stay uncounted for five minutes. A short-lived quota shows what it sees.
    """
    path = kinds["resourcequotas"].path(namespace)
    probe_path = kinds["resourcequotas"].path(namespace, _PROBE)
    for attempt in attempts(seconds, longest_pause=1):
        counts = {f"count/{kind.resource}": len(api.get(kind.path(namespace))["items"] or ()) for kind in wanted}
        # A custom kind is probed even with no objects: the controller learns of it only every 30 s.
        custom = {f"count/{kind.resource}" for kind in wanted if kind.custom}
        counts = {key: count for key, count in counts.items() if count or key in custom}
        if not counts:
            return attempt > 0
        hard = dict.fromkeys(counts, "1M")
        if api.request("POST", path, {"metadata": {"name": _PROBE}, "spec": {"hard": hard}}).refused:
            return attempt > 0  # the scenario limits the number of quotas, and the probe must not disturb that
        [probe] = wait(api, path, _has_status, seconds, named(_PROBE))
        api.request("DELETE", probe_path, repeatable=True)
        used = quota_status(probe).get("used") or {}
        if all(quantity(used.get(key, -1)) >= count for key, count in counts.items()):
            return True
    raise Broken(f"the quota controller did not count {', '.join(counts)} in {seconds:g} s: is it running?")


def _has_status(quotas: list[Json]) -> str | None:
    return None if quotas and quota_status(quotas[0]) else "A new quota got no status: is the quota controller running?"
