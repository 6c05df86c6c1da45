"""Putting an application's objects into a project, and telling a policy's refusal from bad input."""

import dataclasses
from collections.abc import Iterable

from quotaspec.fit import stand_ins
from quotaspec.fit.results import Refusal
from quotaspec.fit.sources import Entry
from quotaspec.kube.discovery import Kind
from quotaspec.model.answer import Answer, Cause, containers_at_fault
from quotaspec.model.errors import BadInput, Broken, Missing
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import (
    ACCOUNTS,
    DAEMON_SETS,
    PRIORITY_CLASSES,
    RUNTIME_CLASSES,
    STORAGE_CLASSES,
    SYSTEM_CLASSES,
    Role,
    is_default_class,
)
from quotaspec.model.pods import manifest, pods_in
from quotaspec.scenario.workbench import Workbench

NODE_LABEL = "quotaspec.io/node"
_CLASS_STAND_INS: dict[str, tuple[str, Json]] = {
    "priorityClassName": (PRIORITY_CLASSES, {"value": 0}),
    "runtimeClassName": (RUNTIME_CLASSES, {"handler": "quotaspec"}),
}


@dataclasses.dataclass
class Nodes:
    """Node objects with no machine behind them, which the plays of one application share."""

    count: int
    selector: dict[str, str] | None = None


class Installer:
    def __init__(self, bench: Workbench, nodes: Nodes, not_played: dict[str, str]) -> None:
        self._bench, self._cluster, self._nodes, self._not_played = bench, bench.cluster, nodes, not_played
        self.refusals: list[Refusal] = []
        self.entries: dict[str, Entry] = {}  # what is in the project, by its title there
        self.titles: dict[str, str] = {}  # the title that the user knows each stand-in by

    def adopt(self, entries: list[Entry]) -> list[Entry]:
        """The entries under the project's own names. Each class that they name and the cluster lacks is added."""
        default_class = self._default_class(entries)
        classed = [stand_ins.with_classes(entry.body, default_class) for entry in entries]
        absent = list(self._absent_classes(entries))
        bodies = self._bench.adopt(
            [*absent, *(body for body, _ in classed)], {name for _, names in classed for name in names}
        )
        originals = [*(Entry("a stand-in", body) for body in absent), *entries]
        return [dataclasses.replace(entry, body=body) for entry, body in zip(originals, bodies, strict=True)]

    def create(self, entry: Entry, *, known_as: str | None = None) -> Entry | None:
        """Returns what was created in the entry's place, if anything was."""
        title = known_as or self._bench.plain(entry.title)
        if not (prepared := self._prepare(entry, title)):
            return None
        try:
            self._provide_accounts(prepared.body)
            answer = self._bench.create(prepared.body, strict=not entry.from_chart)  # Helm lets unknown fields pass
        except Missing as missing:
            self._not_played[title] = str(missing)
            return None
        if answer.accepted:
            self.entries[prepared.title], self.titles[prepared.title] = prepared, title
        elif answer.cause is not Cause.NAME_TAKEN:  # the cluster has it already
            self.refusals.append(self.refusal(title, entry.source, answer, prepared.body))
        return prepared if answer.accepted else None

    def update(self, entry: Entry) -> None:
        """Give a workload the entry's whole spec."""
        if prepared := self._prepare(entry, entry.title):
            self._provide_accounts(prepared.body)
            self.patch(prepared, {"spec": {"$patch": "replace", **(prepared.body.get("spec") or {})}})
            self.entries[prepared.title] = prepared

    def patch(self, entry: Entry, patch: Json) -> None:
        answer = self._bench.patch(self._cluster.kinds.of(entry.body), name_of(entry.body), patch)
        if not answer.accepted:
            self.refusals.append(self.refusal(self.titles[entry.title], entry.source, answer, entry.body))

    def remove(self, title: str) -> None:
        if (entry := self.entries.get(title)) and name_of(entry.body) and (kind := self.kind_of(entry)).namespaced:
            self._bench.delete(kind, name_of(entry.body))
            del self.entries[title]

    def kind_of(self, entry: Entry) -> Kind:
        return self._cluster.kinds.of(entry.body)

    def refusal(self, title: str, source: str, answer: Answer, item: Json) -> Refusal:
        """Raises BadInput if no policy is the cause."""
        pod = next(pods_in(item), None)
        by_policy = answer.cause in (Cause.QUOTA, Cause.LIMIT_RANGE, Cause.POLICY)
        if answer.cause is Cause.INVALID and pod and "/pods" in answer.path:  # a default limit may be below a request
            bare = {key: value for key, value in pod["spec"].items() if not key.startswith("serviceAccount")}
            own_defaults = any(each["kind"] == "LimitRange" for each in self._cluster.own_policies)
            by_policy = (
                own_defaults
                or self._cluster.dry_run_pod(self._cluster.canary_namespace, bare).cause is not Cause.INVALID
            )
        if not by_policy and 400 <= answer.status < 500:
            raise BadInput(self._bench.plain(f"{source}: {title} is invalid: {answer.message}"))
        if not by_policy:
            answer.require()
        containers = containers_at_fault(answer.message, pod["spec"]) if pod else ()
        return Refusal(title, self._bench.plain(answer.reason), containers)

    def _prepare(self, entry: Entry, title: str) -> Entry | None:
        cluster = self._cluster
        try:
            kind = self.kind_of(entry)
        except Broken:
            self._not_played[title] = self._why_unserved(entry)
            return None
        if reason := stand_ins.reason_not_to_create(kind):
            self._not_played[title] = reason
            return None
        if kind.custom and cluster.facts(kind).role is Role.UNKNOWN:
            self._not_played[title] = "if its operator makes pods for it, they are not counted"
        body = stand_ins.playable(kind, entry.body, cluster.release)
        if kind.resource == DAEMON_SETS and cluster.may_disrupt:
            body = stand_ins.on_nodes(body, self._node_selector())
        elif kind.resource == DAEMON_SETS:
            self._not_played[title] = f"played as a deployment of {self._nodes.count} pods, since nodes need disruption"
            body = stand_ins.as_deployment(body, self._nodes.count)
        return dataclasses.replace(entry, body=body)

    def _why_unserved(self, entry: Entry) -> str:
        group, kind = entry.body["apiVersion"].rpartition("/")[0], entry.body["kind"]
        if group.endswith("openshift.io") or kind in ("DeploymentConfig", "BuildConfig", "ImageStream", "Route"):
            return "it needs OpenShift: give one with --kubeconfig"
        if "." not in group or (group.endswith(".k8s.io") and self._cluster.kinds.registered(group)):
            problem = f"Kubernetes {self._cluster.release} serves no {kind} in {entry.body['apiVersion']}"
            raise BadInput(f"{entry.source}: {problem}: mend it, or choose another release with --kubernetes")
        return "this cluster has no such kind; if its operator makes pods for it, they are not counted"

    def _provide_accounts(self, item: Json) -> None:
        """One that is not in the application is taken to be in the namespace already."""
        for pod in pods_in(item):
            name = pod["spec"].get("serviceAccountName") or pod["spec"].get("serviceAccount")
            if isinstance(name, str) and name and f"ServiceAccount/{name}" not in self.entries:
                account = self._cluster.kinds[ACCOUNTS].typed(manifest(ACCOUNTS, name))
                self.create(Entry("a stand-in", account))

    def _default_class(self, entries: list[Entry]) -> str:
        listed = self._cluster.api.request("GET", self._cluster.kinds[STORAGE_CLASSES].path()).body.get("items") or []
        for item in [*(each.body for each in entries if each.body["kind"] == "StorageClass"), *listed]:
            if is_default_class(item):
                return name_of(item)
        return "default"

    def _absent_classes(self, entries: list[Entry]) -> Iterable[Json]:
        present = {entry.title for entry in entries}
        specs = [pod["spec"] for entry in entries for pod in pods_in(entry.body)]
        for field, (resource, fields) in _CLASS_STAND_INS.items():
            for name in sorted(
                {spec[field] for spec in specs if isinstance(spec.get(field), str)} - {"", *SYSTEM_CLASSES}
            ):
                kind = self._cluster.kinds[resource]
                known = f"{kind.kind}/{name}" in present or self._bench.has_class(kind, name)
                if not known and self._cluster.api.request("GET", kind.path(name=name)).status == 404:
                    if resource == RUNTIME_CLASSES:
                        self._not_played[f"{kind.kind}/{name}"] = (
                            "this cluster lacks it, so its overhead is not counted"
                        )
                    yield kind.typed(manifest(resource, name, **fields))

    def _node_selector(self) -> dict[str, str]:
        if self._nodes.selector is None:
            self._nodes.selector = {NODE_LABEL: self._bench.namespace}
            for number in range(self._nodes.count):
                metadata = {"name": f"{self._bench.namespace}-{number}", "labels": self._nodes.selector}
                node = {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"unschedulable": True}}
                self._bench.create(node).require()
        return self._nodes.selector
