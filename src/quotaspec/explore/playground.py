"""A namespace in which one sequence is played, and in which a fresh twin of a quota can be asked for a recount."""

import copy
import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass

from quotaspec.explore.operations import OVERHEAD, SANDBOX, SHARED, Action, Operation
from quotaspec.explore.quota_feed import QuotaFeed
from quotaspec.kube.api import DRY_RUN, MERGE_PATCH, STRATEGIC_PATCH
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model import kinds
from quotaspec.model.answer import Answer
from quotaspec.model.errors import Slip, Unsettled
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import CLAIMS, LIMIT_RANGES, PODS, QUOTAS, SERVICES
from quotaspec.model.pods import container, containers_of, expandable_class, pod_spec, volume_for
from quotaspec.model.quotas import PLENTY, quota_limits, quota_status, quota_usage
from quotaspec.policy import admission
from quotaspec.policy.binding import await_phase
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import counted_resource, status_complaint
from quotaspec.scenario.kubelet import PodPhase, pod_status


@dataclass(frozen=True)
class Move:
    """An operation that was sent."""

    operation: Operation
    before: Json  # the object; empty if there was none
    answer: Answer


def provide_classes(cluster: Cluster) -> None:
    runtime, storage = cluster.kinds[kinds.RUNTIME_CLASSES], cluster.kinds[kinds.STORAGE_CLASSES]
    sandbox = {"metadata": {"name": f"{SHARED}-{SANDBOX}"}, "handler": "none", "overhead": {"podFixed": OVERHEAD}}
    cluster.api.request("POST", storage.path(), expandable_class(f"{SHARED}-gold")).require()
    cluster.api.request("POST", runtime.path(), sandbox).require()
    cluster.await_accounts(cluster.canary_namespace)
    admission.await_class(cluster, cluster.canary_namespace, runtime, name_of(sandbox), cluster.timeout)


class Playground:
    def __init__(self, cluster: Cluster, feed: QuotaFeed) -> None:
        self._cluster, self._api, self._feed = cluster, cluster.api, feed
        self.namespace = cluster.new_name()
        self.objects: dict[tuple[str, str], Json] = {}  # as they last answered
        self._volumes = itertools.count()
        cluster.make_namespace(self._api, {"name": self.namespace, "labels": cluster.owner(self.namespace)})
        cluster.await_defaults(self.namespace, kinds.ACCOUNTS)

    def close(self) -> None:
        """Node ports are few."""
        for name in self.names(SERVICES):
            if self.objects[SERVICES, name]["spec"]["type"] != "ClusterIP":
                self._request("PATCH", SERVICES, name, {"metadata": {"finalizers": None}})
                self._request("DELETE", SERVICES, name)

    def names(self, resource: str) -> list[str]:
        return [name for each, name in self.objects if each == resource]

    def stored(self, resource: str, name: str) -> Json:
        return self.objects[resource, name]

    def send(self, operation: Operation) -> Move | None:
        """None if it makes no sense for the object as it is, or there is no such object."""
        before = self.objects.get((operation.resource, operation.name), {})
        if not (operation.makes_sense(before) and self._has_fields(operation)):
            return None
        if kinds.CONFIG_MAPS in json.dumps([operation.resource, operation.body]):
            self._cluster.await_defaults(self.namespace, kinds.CONFIG_MAPS)
        answer = self._perform(operation, operation.body_to_send, before)
        if answer.accepted and not operation.dry_run:
            self._remember(operation, answer)
        return None if answer.status == 404 else Move(operation, before, answer)

    def quotas_counting(self, operation: Operation) -> list[str]:
        if operation.resource == QUOTAS:
            return [name for name in self.names(QUOTAS) if name == operation.name]
        counted = {name: quota_limits(self.stored(QUOTAS, name)) for name in self.names(QUOTAS)}
        return [name for name, keys in counted.items() if operation.resource in self._resources(keys)]

    def usage(self, name: str) -> dict[str, str]:
        return quota_usage(self._feed.get(self.namespace, name))

    def stored_usage(self, name: str) -> dict[str, str]:
        """With any charge that the last request brought, which the feed may not have yet."""
        return quota_usage(self._request("GET", QUOTAS, name).body)

    def await_usage(self, name: str, wanted: dict[str, str], seconds: float) -> bool:
        return self._feed.wait(lambda: wanted.items() <= self.usage(name).items(), seconds)

    def recount(self, quota: Json) -> dict[str, str] | None:
        """The usage of a fresh twin. None if the number of quotas is limited, so that there is no room for one."""
        keys = [key for key in quota_limits(quota) if counted_resource(key, self._cluster) != QUOTAS]
        spec = {**quota["spec"], "hard": dict.fromkeys(keys, PLENTY)}
        if not (keys and self._request("POST", QUOTAS, "", {"metadata": {"name": "twin"}, "spec": spec}).accepted):
            return None
        self._await(lambda: quota_status(self._feed.get(self.namespace, "twin")))
        used = self.usage("twin")
        self._request("DELETE", QUOTAS, "twin")
        self._await(lambda: not self._feed.get(self.namespace, "twin"))
        return used

    def settle(self, quota: Json) -> None:
        """Wait until the controller has dealt with every change to what the quota counts."""
        for resource in self._resources(quota_limits(quota)) - {QUOTAS}:
            self._cluster.sentinels.await_recount(QUOTAS, resource, self._cluster.timeout)

    def lift_policies(self) -> None:
        for resource in (QUOTAS, LIMIT_RANGES):
            for name in self.names(resource):
                self.send(Operation(Action.DELETE, resource, name))

    def _pass_barrier(self, resource: str) -> None:
        for probe in self._cluster.probes:
            if probe.policy == resource:
                self._cluster.barrier.enforces(probe)

    def _has_fields(self, operation: Operation) -> bool:
        """An old release would drop them in silence, and a scenario may not have them."""
        try:
            if operation.action is not Action.REPORT:
                self._cluster.check_fields(self._cluster.kinds[operation.resource], operation.body)
        except Slip:
            return False
        return True

    def _resources(self, keys: Json) -> set[str]:
        return set(filter(None, (counted_resource(key, self._cluster) for key in keys)))

    def _perform(self, operation: Operation, body: Json, before: Json) -> Answer:
        resource, name, query = operation.resource, operation.name, DRY_RUN if operation.dry_run else None
        if operation.action is Action.DELETE:
            return self._request("DELETE", resource, name)
        if operation.creates:
            body = {**_in_full(resource, body), "metadata": {"name": name}}
            return (
                self._bind(body)
                if operation.action is Action.BIND
                else self._request("POST", resource, "", body, query=query)
            )
        if operation.action is Action.REPORT:
            body = {"status": pod_status(before, PodPhase(body["phase"]))}
        resizes = operation.action is Action.RESIZE and "resize" in self._cluster.kinds[PODS].subresources
        return self._request(
            "PATCH", resource, name, body, "status" if operation.is_status else "resize" * resizes, query
        )

    def _bind(self, claim: Json) -> Answer:
        volumes = self._cluster.kinds["persistentvolumes"]
        volume = volume_for(f"{self.namespace}-{next(self._volumes)}", self.namespace, name_of(claim), claim["spec"])
        if not (made := self._api.request("POST", volumes.path(), volume)).accepted:
            return made
        await_phase(self._api, Subject(volumes, None, name_of(volume)), "Available", self._cluster.timeout)
        answer = self._request("POST", CLAIMS, "", {**claim, "spec": {**claim["spec"], "volumeName": name_of(volume)}})
        if answer.accepted:
            await_phase(
                self._api,
                Subject(self._cluster.kinds[CLAIMS], self.namespace, name_of(claim)),
                "Bound",
                self._cluster.timeout,
            )
        return answer

    def _remember(self, operation: Operation, answer: Answer) -> None:
        resource, name, item = operation.resource, operation.name, answer.body
        metadata = item.get("metadata") or {}
        if resource == CLAIMS and (operation.action is Action.DELETE or "deletionTimestamp" in metadata):
            item = self._await_protection(name)
        elif (operation.action is Action.DELETE or "deletionTimestamp" in metadata) and not metadata.get("finalizers"):
            item = {}
        if item:
            self.objects[resource, name] = item
        else:
            del self.objects[resource, name]
        if resource == QUOTAS:
            self._await_quota(name, item)
        if operation.is_of_policy:
            self._pass_barrier(resource)

    def _await_protection(self, name: str) -> Json:
        """A controller holds each claim that is deleted until it has seen that no pod uses it."""

        def released(items: list[Json]) -> str | None:
            return "protected" if items and "pvc-protection" in str(items[0]["metadata"].get("finalizers")) else None

        subject = Subject(self._cluster.kinds[CLAIMS], self.namespace, name)
        return next(iter(wait(self._api, subject, released, self._cluster.timeout)), {})

    def _await_quota(self, name: str, written: Json) -> None:
        def follows() -> bool:
            seen = self._feed.get(self.namespace, name)
            if not (seen and written):
                return seen == written
            return seen["spec"] == written["spec"] and not status_complaint([seen], self._cluster)

        self._await(follows)

    def _await(self, holds: Callable[[], object]) -> None:
        if not self._feed.wait(holds, self._cluster.timeout):
            raise Unsettled("A quota got no status: is the quota controller running?")

    def _request(
        self,
        method: str,
        resource: str,
        name: str,
        body: Json | None = None,
        subresource: str = "",
        query: Json | None = None,
    ) -> Answer:
        kind = self._cluster.kinds[resource]
        patch_type = MERGE_PATCH if kind.custom else STRATEGIC_PATCH
        body = kind.typed(body) if body and method == "POST" else body
        return self._api.request(
            method, kind.path(self.namespace, name, subresource), body, query, patch_type=patch_type
        )


def _in_full(resource: str, body: Json) -> Json:
    """As the sentences build it."""
    body = copy.deepcopy(body)
    if resource == PODS:
        for each in containers_of(body["spec"]):
            each |= container(each["name"], **each.get("resources", {}))
        return {"spec": pod_spec() | body["spec"]}
    return {"spec": {"accessModes": ["ReadWriteOnce"], **body["spec"]}} if resource == CLAIMS else body
