"""What the quota controller counts, and waiting until it has."""

import re
from collections.abc import Iterator

from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model import labels
from quotaspec.model.errors import Broken, Unsettled
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import QUOTAS
from quotaspec.model.quantity import quantity, same_quantity
from quotaspec.model.quotas import quota_limits, quota_scopes, quota_shares, quota_status, quota_usage
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.sentinels import CHARGED_BY_CONTENT

COUNT_PROBE = "quotaspec-count"


def counted_kind(key: str, cluster: Cluster) -> Kind | None:
    """The kind behind a quota's key, or None if nothing counts that key."""
    resource = counted_resource(key, cluster)
    kind = cluster.kinds.find(resource) if resource else None
    countable = kind and kind.namespaced and kind.verbs >= {"create", "list", "watch", "delete"}
    return kind if kind and countable and kind.resource == resource else None


def counted_resource(key: str, cluster: Cluster) -> str | None:
    """What the key says that it counts, whether or not there is such a thing."""
    matches = ((re.fullmatch(pattern, key), resource) for pattern, resource in cluster.platform.quota_keys.items())
    return next((match.expand(resource) for match, resource in matches if match), None)


def status_complaint(quotas: list[Json], cluster: Cluster) -> str | None:
    """Names the first quota whose status does not yet follow its spec."""
    for quota in quotas:
        if complaint := cluster.platform.reach_complaint(quota):
            return complaint
        if not quota_shares(quota):  # it spans namespaces, and selects none
            continue
        limits, hard, used = quota_limits(quota), quota_status(quota).get("hard") or {}, quota_usage(quota)
        late = [key for key in {*limits, *hard} if not same_quantity(limits.get(key), hard.get(key))]
        late += [key for key in limits if key not in used and counted_kind(key, cluster)]
        if late:
            keys = ", ".join(sorted(set(late)))
            return f'Quota "{name_of(quota)}" got no status for {keys}: is the quota controller running?'
    return None


def catch_up(cluster: Cluster, namespace: str, wanted: set[Kind], seconds: float) -> bool:
    """Wait until the controller's caches hold the objects that a quota is about to count. Says if a probe was needed.

    The controller counts a new quota once, from caches that lag, and a creation does not make it count again. So an
    object made just before the quota could stay uncounted for five minutes. A short-lived quota shows what it sees.
    """
    api, quotas, seconds = cluster.api, cluster.kinds[QUOTAS], cluster.patience_for_counts(seconds)
    # A custom kind is probed even with no objects: the controller learns of it only every 30 s.
    custom = {f"count/{kind.resource}" for kind in wanted if kind.custom}
    for attempt in attempts(seconds, longest_pause=1):
        counts = {f"count/{kind.resource}": len(api.items(kind.path(namespace))) for kind in wanted}
        counts = {key: count for key, count in counts.items() if count or key in custom}
        if not counts:
            return attempt > 0
        body = {"metadata": {"name": COUNT_PROBE}, "spec": {"hard": dict.fromkeys(counts, "1M")}}
        answer = api.request("POST", quotas.path(namespace), body)
        if answer.refused:  # the scenario limits the number of quotas, and the probe must not disturb that
            return attempt > 0
        answer.require()
        [probe] = wait(api, Subject(quotas, namespace, COUNT_PROBE), _has_status, seconds)
        api.request("DELETE", quotas.path(namespace, COUNT_PROBE), repeatable=True)
        if all(quantity(quota_usage(probe).get(key, -1)) >= count for key, count in counts.items()):
            return True
    raise Broken(f"the quota controller did not count {', '.join(counts)} in {seconds:g} s: is it running?")


def _has_status(quotas: list[Json]) -> str | None:
    return None if quotas and quota_status(quotas[0]) else "A new quota got no status: is the quota controller running?"


class Recounts:
    """The recounts that a scenario's deletions and edits have set going."""

    def __init__(self, cluster: Cluster, namespaces: list[str], quota_resources: set[str], seconds: float) -> None:
        self._cluster, self._namespaces, self._seconds = cluster, namespaces, cluster.patience_for_counts(seconds)
        self._quota_resources = quota_resources
        self._may_rise: set[str] = set()
        self.expected: set[str] = set()  # the resources whose changes the controller may not have seen
        self.ever_expected = False

    def expect(self, *resources: str, may_rise: bool) -> None:
        self.ever_expected |= bool(resources)
        self.expected.update(resources)
        self._may_rise.update(resources if may_rise else ())

    def could_change(self, quotas: list[Json]) -> bool:
        return any(next(self._open_keys(quota), None) for quota in quotas)

    def await_all(self) -> bool:
        """Says whether any was expected."""
        if not self.expected:
            return False
        for quota_resource in self._quota_resources:
            quotas = self._read(quota_resource)
            for resource in {resource for quota in quotas for _, resource in self._open_keys(quota)}:
                if resource in CHARGED_BY_CONTENT:
                    self._cluster.sentinels.await_recount(quota_resource, resource, self._seconds)
                else:
                    self._await_count(quota_resource, resource, quotas)
        self.expected.clear()
        self._may_rise.clear()
        return True

    def _open_keys(self, quota: Json) -> Iterator[tuple[str, str]]:
        """Each key that a recount could change, with its resource. What is 0 cannot fall."""
        for key, used in quota_usage(quota).items():
            resource = counted_resource(key, self._cluster)
            rises = resource in self._may_rise and resource in CHARGED_BY_CONTENT
            if resource and resource in self.expected and (rises or quantity(used)):
                yield key, resource

    def _read(self, quota_resource: str) -> list[Json]:
        kind, api = self._cluster.kinds[quota_resource], self._cluster.api
        if kind.namespaced:
            return [quota for namespace in self._namespaces for quota in api.items(kind.path(namespace))]
        return api.items(kind.path(), {"labelSelector": f"{labels.SCENARIO}={self._namespaces[0]}"})

    def _await_count(self, quota_resource: str, resource: str, quotas: list[Json]) -> None:
        """Objects that are only counted need no sentinel: usage has settled once it is no more than their number."""
        for _ in attempts(self._seconds, longest_pause=0.05):
            stale = [
                name_of(quota)
                for quota in quotas
                for key, counted in self._open_keys(quota)
                if counted == resource and not quota_scopes(quota) and self._overcounts(quota, key, resource)
            ]
            if not stale:
                return
            quotas = self._read(quota_resource)
        raise Unsettled(
            f'After {self._seconds:g} s, quota "{stale[0]}" still counts {resource} that are gone: '
            "is the quota controller running, and watching that kind?"
        )

    def _overcounts(self, quota: Json, key: str, resource: str) -> bool:
        path = self._cluster.kinds[resource].path
        return any(
            quantity((share.get("used") or {}).get(key, 0)) > len(self._cluster.api.items(path(namespace)))
            for namespace, share in quota_shares(quota).items()
        )
