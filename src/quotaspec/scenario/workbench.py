"""Operations on a project whose answers are the caller's to judge, for code that plays a whole application."""

import contextlib
import copy
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from quotaspec.kube.api import STRATEGIC_PATCH
from quotaspec.kube.discovery import Kind
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model.answer import Answer, Cause
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import JOBS, NAMESPACES, PODS, QUOTAS
from quotaspec.model.labels import NAMESPACE_NAME
from quotaspec.model.quotas import quota_limits, quota_usage
from quotaspec.policy.counting import counted_kind
from quotaspec.policy.platform import DEFAULT_OBJECTS
from quotaspec.policy.settling import Change
from quotaspec.policy.workloads import Shortfall, controller_of
from quotaspec.scenario import bundles
from quotaspec.scenario.kubelet import PodPhase, pod_status
from quotaspec.scenario.writing import IN_BACKGROUND, Write, Writer

_AT_ONCE = 4  # status writes
_OWN_PREFIX = re.compile(rf"{NAMESPACE_NAME}-")


class Workbench:
    def __init__(self, writer: Writer, seconds: float) -> None:
        self._writer, self._ownership, self._settling = writer, writer.ownership, writer.settling
        self.cluster, self.seconds = writer.cluster, seconds
        self._pods_seen: set[str] = set()  # by uid, the active ones since the last question about removals

    @property
    def namespace(self) -> str:
        return self._ownership.current

    def adopt(self, items: list[Json], classes: Iterable[str] = ()) -> list[Json]:
        """Copies of objects that name no namespace, under the project's own names, as these classes will be."""
        self._ownership.classes.update(classes)
        return bundles.adopt(items, self.cluster, self._ownership)

    def has_class(self, kind: Kind, name: str) -> bool:
        return self._ownership.has_made(kind, self._ownership.own(name))

    @staticmethod
    def plain(text: str) -> str:
        """With the names as the user wrote them."""
        return _OWN_PREFIX.sub("", text)

    def as_written(self, policy: Json) -> Json:
        """A policy of the project, fit to be adopted by another."""
        spec = policy["spec"].get("quota") or policy["spec"]
        plain = {"metadata": {"name": self.plain(name_of(policy))}, "spec": self._plain_names(spec)}
        kind = "LimitRange" if policy["kind"] == "LimitRange" else "ResourceQuota"
        return {"apiVersion": "v1", "kind": kind, **plain, "status": {"used": quota_usage(policy)}}

    def create(self, item: Json, *, strict: bool = False) -> Answer:
        self._settling.await_usage()  # the room that earlier deletions gave back
        with self._unjudged():
            if bundles.is_there(item, self._writer):
                return bundles.apply_to_default(copy.deepcopy(item), self._writer) or Answer("PATCH", "", None, 200, {})
            answer = self._writer.create(item, strict=strict)
            if answer.cause is Cause.NAME_TAKEN and self._has_gone(item):
                return self._writer.create(item, strict=strict)
            return answer

    def patch(self, kind: Kind, name: str, patch: Json) -> Answer:
        with self._unjudged():
            return self._writer.write(Write("PATCH", kind, self.namespace, name, patch))

    def delete(self, kind: Kind, name: str) -> None:
        with self._unjudged():
            self._writer.write(Write("DELETE", kind, self.namespace, name, query=IN_BACKGROUND))

    def label_like(self, namespace: Json) -> None:
        """Give the project the labels and annotations of a team's Namespace."""
        [own] = self.adopt([{**namespace, "metadata": {**namespace["metadata"], "name": "main"}}])
        self.create(own).require()

    def resemble(self, other: Self) -> None:
        """Take on another project's labels and limit ranges, and the classes that it has made."""
        source = self.cluster.api.get(
            self.cluster.kinds[self.cluster.platform.namespace_resource].path(name=other.namespace)
        )
        if any(each.kind.resource == NAMESPACES and each.method == "PATCH" for each in other._writer.sent):
            self.label_like({"apiVersion": "v1", "kind": "Namespace", "metadata": source["metadata"]})
        self.await_defaults()
        ours = {name_of(each) for each in self.policies()}
        ranges = [each for each in other.policies() if each["kind"] == "LimitRange" and name_of(each) not in ours]
        classes = [
            each.body
            for each in other._writer.sent
            if each.method == "POST" and each.body and each.kind.kind.endswith("Class")
        ]
        copies = [{**each, "metadata": {"name": self.plain(name_of(each))}} for each in classes]
        for item in self.adopt([*copies, *({**self.as_written(each), "status": None} for each in ranges)]):
            self.create({key: value for key, value in item.items() if value is not None}).require()

    def await_defaults(self) -> None:
        for resource in DEFAULT_OBJECTS:
            self._writer.enforcement.await_defaults(self.namespace, resource)

    def policies(self) -> list[Json]:
        return self.cluster.policies_in(self.namespace)

    def refresh_quotas(self) -> None:
        """Make again each quota of ours that names a class or a kind which has only now come to be."""
        quotas = self.cluster.kinds[QUOTAS]
        for quota in self.cluster.api.items(quotas.path(self.namespace)):
            written = quotas.typed({"metadata": {"name": name_of(quota)}, "spec": quota["spec"]})
            [adopted] = self.adopt([written])
            uncounted = any(
                key not in quota_usage(quota) and counted_kind(key, self.cluster) for key in quota_limits(quota)
            )
            if (uncounted or adopted != written) and self._ownership.has_made(quotas, name_of(quota)):
                self.delete(quotas, name_of(quota))
                self.create(adopted).require()

    def rest(self) -> tuple[list[Shortfall], list[Json]]:
        """Wait until the controllers have done what they can. Returns who still lacks something, and all pods."""
        survey = self._settling.rest()
        pods = survey.items_of(PODS)
        if pods is None:
            pods = self.cluster.api.items(self.cluster.kinds[PODS].path(self.namespace))
        self._pods_seen.update(pod["metadata"]["uid"] for pod in pods)
        return survey.short, pods

    def has_removed_pods(self, active: set[str]) -> bool:
        """Whether any pod has gone or finished since this was last asked."""
        removed, self._pods_seen = self._pods_seen - active, set(active)
        return bool(removed)

    def nudge(self, shortfall: Shortfall) -> None:
        self._settling.nudge(shortfall)
        self._settling.wrote(shortfall.kind, Change.LABELLED)

    def report(self, pods: list[Json], phase: PodPhase) -> None:
        """Write the status of many pods, as their kubelets would."""
        kind, api = self.cluster.kinds[PODS], self.cluster.api

        def write(pod: Json) -> None:
            path = kind.path(self.namespace, name_of(pod), "status")
            answer = api.request(
                "PATCH", path, {"status": pod_status(pod, phase)}, patch_type=STRATEGIC_PATCH, repeatable=True
            )
            if answer.status != 404:  # its controller may have replaced it meanwhile
                answer.require()

        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(write, pods))
        self._settling.wrote(kind, Change.REPORTED)
        owners = filter(None, map(controller_of, pods))
        for name in {owner["name"] for owner in owners if owner["kind"] == "Job"}:
            self._hurry(name)

    def _has_gone(self, item: Json) -> bool:
        """Wait for an object of that name that is being deleted, such as the CRD of the run before."""
        subject = Subject(self.cluster.kinds.of(item), self.namespace, name_of(item))

        def staying_or_gone(items: list[Json]) -> str | None:
            leaving = items and "deletionTimestamp" in items[0]["metadata"]
            return f'{subject.kind.kind} "{subject.name}" is still being deleted.' if leaving else None

        return not wait(self.cluster.api, subject, staying_or_gone, self.seconds)

    def _hurry(self, job: str) -> None:
        """The job controller looks at its pods a second after they change, but at a changed spec at once."""
        path = self.cluster.kinds[JOBS].path(self.namespace, job)
        limit = dig(self.cluster.api.request("GET", path).body, "spec", "backoffLimit")
        if limit is not None:
            self.cluster.api.request("PATCH", path, {"spec": {"backoffLimit": limit ^ 1}}, repeatable=True)

    def _plain_names(self, value: object) -> object:
        if isinstance(value, dict):
            return {self.plain(key): self._plain_names(child) for key, child in value.items()}
        if isinstance(value, list):
            return list(map(self._plain_names, value))
        return self.plain(value) if isinstance(value, str) else value

    @contextlib.contextmanager
    def _unjudged(self) -> Iterator[None]:
        self._writer.unjudged = True
        try:
            yield
        finally:
            self._writer.unjudged = False
