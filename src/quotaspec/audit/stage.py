"""Putting copies on the throwaway cluster, many at a time."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from quotaspec.audit.copies import Copy, as_text
from quotaspec.audit.live import Advance
from quotaspec.kube.patience import attempts
from quotaspec.model import kinds
from quotaspec.model.answer import Answer
from quotaspec.model.errors import Unsettled
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import ACCOUNTS, PODS, PRIORITY_CLASSES, QUOTAS, RUNTIME_CLASSES, SERVICES, SYSTEM_CLASSES
from quotaspec.model.pods import IMAGE, NO_SCHEDULER, containers_of, pod_spec, template
from quotaspec.model.quotas import quota_status, quota_usage
from quotaspec.policy import admission
from quotaspec.policy.cluster import Cluster

T = TypeVar("T")
R = TypeVar("R")
_BATCH = "quotaspec.io/batch"
_AT_ONCE = 6
_NODE_PORTS = itertools.count(30000)
_IDLE = {"selector": {"matchLabels": {"app": "idle"}}, "replicas": 0, "template": template("idle", pod_spec())}
_NEVER_RUNS = {"parallelism": 0, "template": {"spec": {**pod_spec(), "restartPolicy": "Never"}}}
_REVISIONS: dict[str, Json] = {
    kinds.REPLICA_SETS: {"spec": _IDLE},
    kinds.CONTROLLERS: {"spec": {**_IDLE, "selector": {"app": "idle"}}},
    kinds.REVISIONS: {"revision": 1, "data": {}},
    kinds.JOBS: {"spec": _NEVER_RUNS},
}


def revision(resource: str) -> Copy:
    """What a rollout or a cron job makes before any pod."""
    return Copy.of(resource, _REVISIONS[resource])


class Stage:
    def __init__(self, cluster: Cluster, advance: Advance) -> None:
        self.cluster, self._advance = cluster, advance
        self._classes = {(PRIORITY_CLASSES, name) for name in SYSTEM_CLASSES}

    def each(self, doing: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        results = []
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            for result in pool.map(work, items):
                results.append(result)
                self._advance(doing, len(results), len(items))
        finally:
            pool.shutdown(cancel_futures=True)
        return results

    def post(self, resource: str, namespace: str | None, body: Json, query: dict[str, str] | None = None) -> Answer:
        kind = self.cluster.kinds[resource]
        return self.cluster.api.request("POST", kind.path(namespace), kind.typed(body), query)

    def namespaces(self, count: int) -> list[str]:
        """New ones, which are ready for pods."""
        names = [self.cluster.new_name() for _ in range(count)]
        self.each(
            "Making namespaces",
            lambda name: self.post(kinds.NAMESPACES, None, {"metadata": {"name": name}}).require(),
            names,
        )
        if names:
            query = {"fieldSelector": "metadata.name=default"}
            self._await(ACCOUNTS, query, lambda items: {each["metadata"]["namespace"] for each in items} >= set(names))
        return names

    def count(self, quotas: Sequence[tuple[str, str, Json]]) -> list[dict[str, str]]:
        """Make a quota for each namespace, name and spec. Returns the usage that the controller gives each."""
        labels = {_BATCH: self.cluster.new_name()}

        def create(quota: tuple[str, str, Json]) -> str:
            namespace, name, spec = quota
            answer = self.post(QUOTAS, namespace, {"metadata": {"name": name, "labels": labels}, "spec": spec})
            return str(answer.body["metadata"]["uid"]) if answer.accepted else ""

        uids = self.each("Counting", create, quotas)
        made = set(uids) - {""}
        query = {"labelSelector": f"{_BATCH}={labels[_BATCH]}"}
        counted = self._await(QUOTAS, query, lambda items: sum(map(bool, map(quota_status, items))) == len(made))
        usage = {each["metadata"]["uid"]: quota_usage(each) for each in counted}
        return [usage.get(uid, {}) for uid in uids]

    def provide_classes(self, copies: Iterable[Copy]) -> None:
        """Each priority class that these pods name, and a runtime class for each overhead."""
        wanted: dict[tuple[str, str], Json] = {}
        for spec in (each.body["spec"] for each in copies if each.resource == PODS and each.text):
            if name := spec.get("priorityClassName"):
                wanted[PRIORITY_CLASSES, name] = {"value": 0}
            if overhead := spec.get("overhead"):
                wanted[RUNTIME_CLASSES, _runtime_class(overhead)] = {
                    "handler": "none",
                    "overhead": {"podFixed": overhead},
                }
        last = {}
        for resource, name in wanted.keys() - self._classes:
            made = self.post(resource, None, {"metadata": {"name": name}, **wanted[resource, name]})
            if made.accepted:  # else the pods that name it are refused, and so not checked
                last[resource] = name_of(made.body)
        self._classes |= wanted.keys()
        cluster = self.cluster
        for resource, name in last.items():
            cluster.await_accounts(cluster.canary_namespace)
            admission.await_class(cluster, cluster.canary_namespace, cluster.kinds[resource], name, cluster.timeout)

    def manifest(self, copy: Copy, name: str = "copy") -> Json:
        """The copy without its status, and with what the API demands beyond what is charged."""
        body: Json = {key: value for key, value in copy.body.items() if key != "status"} | {"metadata": {"name": name}}
        spec = body.get("spec", {})
        if copy.resource == PODS:
            spec |= {"schedulerName": NO_SCHEDULER, "automountServiceAccountToken": False}
            for each in containers_of(spec):
                each["image"] = IMAGE
            if overhead := spec.pop("overhead", None):
                spec["runtimeClassName"] = _runtime_class(overhead)
        for number, port in enumerate(spec["ports"] if copy.resource == SERVICES else (), 1):
            port |= {"name": f"port-{number}", "port": number}
            if "nodePort" in port:
                port["nodePort"] = next(_NODE_PORTS)
        return self.cluster.kinds[copy.resource].typed(body)

    def _await(self, resource: str, query: dict[str, str], done: Callable[[list[Json]], bool]) -> list[Json]:
        """By lists, since a watch would have thousands of states to judge."""
        cluster = self.cluster
        for _ in attempts(cluster.timeout, longest_pause=0.5):
            if done(items := cluster.api.items(cluster.kinds[resource].path(), query)):
                return items
        raise Unsettled(
            f"The throwaway cluster's controllers had not dealt with its {resource} in {cluster.timeout:g} s."
        )


def _runtime_class(overhead: Json) -> str:
    return f"overhead-{hashlib.sha256(as_text(overhead).encode()).hexdigest()[:10]}"
