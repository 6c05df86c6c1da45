"""Asking the quota controller what a namespace uses, and admission what a pod costs."""

import json
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from quotaspec.fit.results import Amounts, Cost
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model.answer import amounts_requested
from quotaspec.model.errors import Unsettled
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import LIMIT_RANGES, PODS, QUOTAS
from quotaspec.model.pods import IMAGE, container, containers_of, pod_spec
from quotaspec.model.quantity import quantity, times
from quotaspec.model.quotas import COMPUTE, PLENTY, quota_limits, quota_scopes, quota_spec, quota_usage
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import counted_kind, counted_resource, status_complaint
from quotaspec.policy.probes import QUOTA

KEYS = (
    *("pods", *COMPUTE, "requests.ephemeral-storage", "limits.ephemeral-storage"),
    *("persistentvolumeclaims", "requests.storage", "services", "services.nodeports", "services.loadbalancers"),
    *("secrets", "configmaps"),
)
UNSCOPED = ""
_COSTLIEST = 5


class CannotMeasure(Exception):
    """The policy limits the number of quotas, so there is no room for one that measures."""


class Meter:
    """A quota on CPU would refuse pods that state none. So each reading is a quota that lives only to be counted."""

    def __init__(self, cluster: Cluster, namespace: str, seconds: float) -> None:
        self._cluster, self._namespace, self._seconds = cluster, namespace, seconds

    def read(self, quotas: list[Json], pods: list[Json], *, after_removals: bool) -> dict[str, Amounts]:
        """The usage of the namespace, and under its name that of each quota with a scope. The namespace is at rest."""
        cluster = self._cluster
        extended = {
            f"requests.{name}" for pod in pods for name in _resources_of(pod) if "/" in name or "hugepages" in name
        }
        keys = [*KEYS, *sorted(extended), *(key for quota in quotas for key in quota_limits(quota))]
        specs = {UNSCOPED: {"hard": self._countable(keys)}}
        for quota in filter(quota_scopes, quotas):
            specs[name_of(quota)] = {**quota_spec(quota), "hard": self._countable(list(quota_limits(quota)))}
        if after_removals:
            cluster.sentinels.await_recount(QUOTAS, PODS, self._seconds)
        try:
            whole = self._count_all(specs.pop(UNSCOPED), len(pods))
            return {UNSCOPED: whole} | {name: self._count(spec) for name, spec in specs.items()}
        finally:
            cluster.barrier.enforces(QUOTA)  # admission must forget them before the next pod comes

    def _countable(self, keys: list[str]) -> Amounts:
        """Policies are not counted, since the quota that measures would be among them."""
        kinds = {key: counted_kind(key, self._cluster) for key in keys}
        return {key: PLENTY for key, kind in kinds.items() if kind and kind.resource not in (QUOTAS, LIMIT_RANGES)}

    def _count_all(self, spec: Json, pods: int) -> Amounts:
        """The controller counts from caches that lag, so a count stands only if it has every object in it."""
        cluster, keys = self._cluster, list(spec["hard"])
        resources = sorted({counted_resource(key, cluster) or PODS for key in keys} - {PODS})
        for _ in attempts(self._seconds, longest_pause=0.1):
            with ThreadPoolExecutor(len(resources)) as pool:
                listed = pool.map(
                    lambda each: len(cluster.api.items(cluster.kinds[each].path(self._namespace))), resources
                )
                numbers = {
                    f"count/{resource}": number
                    for resource, number in zip([PODS, *resources], [pods, *listed], strict=True)
                }
            used = self._count({"hard": spec["hard"] | dict.fromkeys(numbers, PLENTY)})
            if all(quantity(used[key]) == number for key, number in numbers.items()):
                return {key: used[key] for key in keys}
        raise Unsettled(f"The quota controller did not count the application's objects in {self._seconds:g} s.")

    def _count(self, spec: Json) -> Amounts:
        cluster, kind = self._cluster, self._cluster.kinds[QUOTAS]
        body = {"metadata": {"generateName": "quotaspec-meter-"}, "spec": spec}
        answer = cluster.api.request("POST", kind.path(self._namespace), body)
        if answer.refused:
            raise CannotMeasure
        meter = Subject(kind, self._namespace, name_of(answer.require()))
        try:
            return quota_usage(
                wait(cluster.api, meter, lambda items: status_complaint(items, cluster), self._seconds)[0]
            )
        finally:
            cluster.api.request("DELETE", kind.path(self._namespace, meter.name), repeatable=True)


def size_of(pod: Json) -> str:
    """Equal for two pods that every quota charges alike."""
    spec = pod["spec"]
    containers = [[each.get("resources"), each.get("restartPolicy")] for each in containers_of(spec)]
    others = [spec.get(field) for field in ("resources", "overhead", "priorityClassName", "activeDeadlineSeconds")]
    return json.dumps([len(spec["containers"]), containers, others], sort_keys=True)


def unstated_keys(pods: list[Json]) -> set[str]:
    """The keys that a quota could not have without refusing one of these pods."""
    missing = {
        key
        for pod in pods
        for each in containers_of(pod["spec"])
        for key in COMPUTE
        if dig(each, "resources", *key.split(".")) is None and not pod["spec"].get("resources")
    }
    return missing | {key.removeprefix("requests.") for key in missing}


def costs(cluster: Cluster, pods: dict[str, list[Json]]) -> list[Cost]:
    """The costliest workloads. A quota with no room at all says what it would have charged for each size of pod."""
    sizes = {size_of(pod): pod for members in pods.values() for pod in members}
    if not sizes:
        return []
    canary = cluster.canary(QUOTAS, "prices")
    hard = dict.fromkeys(("requests.cpu", "requests.memory"), "0")
    canary.create({"hard": hard, "scopes": ["Terminating"]})  # which no other trial pod is
    canary.set_status(hard, hard)
    cluster.barrier.enforces(QUOTA)
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda pod: cluster.dry_run_pod(canary.namespace, _priced(pod["spec"])), sizes.values())
        prices = {size: amounts_requested(answer.message) for size, answer in zip(sizes, answers, strict=True)}
    found = []
    for title, members in pods.items():
        terms = defaultdict(list)
        for size, number in Counter(map(size_of, members)).items():
            for key, amount in prices[size].items():
                terms[key].append((amount, number))
        if terms:
            found.append(Cost(title, len(members), {key: times(each) for key, each in terms.items()}))
    totals = {key: sum(quantity(each.requests.get(key, 0)) for each in found) or 1 for key in hard}
    return sorted(
        found, key=lambda each: (-sum(quantity(each.requests.get(key, 0)) / totals[key] for key in hard), each.object)
    )[:_COSTLIEST]


def _priced(spec: Json) -> Json:
    """A pod with nothing of this one but its requests."""

    def bare(original: Json) -> Json:
        requests = {name: dig(original, "resources", "requests", name) or "0" for name in ("cpu", "memory")}
        policy = {"restartPolicy": original["restartPolicy"]} if "restartPolicy" in original else {}
        return {**container(original["name"], requests=requests, limits=requests), "image": IMAGE, **policy}

    containers = {field: [bare(each) for each in spec.get(field) or ()] for field in ("containers", "initContainers")}
    return {**pod_spec(), **containers, "activeDeadlineSeconds": 1}


def _resources_of(pod: Json) -> set[str]:
    return {name for each in containers_of(pod["spec"]) for name in dig(each, "resources", "requests") or ()}
