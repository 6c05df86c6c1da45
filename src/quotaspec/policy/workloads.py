"""One look at a scenario's workloads: who has more to do, and who lacks pods."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from quotaspec.kube.discovery import Kind
from quotaspec.model import labels
from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import EVENTS
from quotaspec.policy.progress import Progress

if TYPE_CHECKING:
    from quotaspec.policy.cluster import Cluster

# Controllers remove these within moments. Any other finalizer may stay for good.
_PASSING_FINALIZERS = {
    *("foregroundDeletion", "orphan", "kubernetes.io/pvc-protection", "batch.kubernetes.io/job-tracking"),
    "service.kubernetes.io/load-balancer-cleanup",
}


@dataclass(frozen=True)
class Shortfall:
    """A workload that lacks something."""

    cluster: Cluster
    kind: Kind
    item: Json
    progress: Progress

    @property
    def uid(self) -> str:
        return str(self.item["metadata"]["uid"])

    @property
    def _namespace(self) -> str:
        return str(self.item["metadata"]["namespace"])

    def trial(self) -> Answer | None:
        """What admission would say to its next pod."""
        if not (template := self.progress.next_pod):
            return None
        return self.cluster.dry_run_pod(self._namespace, template["spec"], template.get("metadata"))

    def warnings(self) -> list[Json]:
        query = {"fieldSelector": f"involvedObject.uid={self.uid},type=Warning"}
        return self.cluster.api.items(self.cluster.kinds[EVENTS].path(self._namespace), query)

    def nudge(self, count: int) -> None:
        """A controller that was refused backs off for up to 16 minutes. An edit makes it try again at once."""
        patch = {"metadata": {"annotations": {labels.NUDGE: str(count)}}}
        self.cluster.api.request("PATCH", self.kind.path(self._namespace, name_of(self.item)), patch, repeatable=True)

    def refusal(self) -> str:
        """The server's own words."""
        trial = self.trial()
        if trial and trial.refused:
            return trial.message.partition(" is forbidden: ")[2] or trial.message
        return self.progress.refusal or next((str(each.get("message")) for each in reversed(self.warnings())), "")

    def __str__(self) -> str:
        owner = controller_of(self.item) or {"kind": self.kind.kind, "name": name_of(self.item)}
        progress = self.progress
        return f'{owner["kind"]} "{owner["name"]}" has {progress.have} of {progress.want} {progress.unit}'


class Survey:
    def __init__(self, cluster: Cluster, namespaces: list[str], resources: Iterable[str], deleted: set[str]) -> None:
        """The deleted objects are given by uid."""
        # Owners are read first: a status that agrees with what is read after it is up to date.
        kinds = sorted(map(cluster.kinds.__getitem__, resources), key=lambda kind: -len(cluster.facts(kind).makes))
        found = [(kind, item) for kind in kinds for each in namespaces for item in cluster.api.items(kind.path(each))]
        self.versions = {item["metadata"]["uid"]: item["metadata"]["resourceVersion"] for _, item in found}
        self.busy: list[str] = []
        self.short: list[Shortfall] = []
        self._listed, self._deleted = {kind.kind for kind in kinds}, deleted
        controlled = defaultdict(list)
        for _, item in found:
            controlled[dig(controller_of(item), "uid")].append(item)
        for kind, item in found:
            if self._is_leaving(item):
                self.busy.append(f'{kind.kind} "{name_of(item)}" is still being deleted')
            elif (reader := cluster.platform.progress.get(kind.resource)) and not _is_deleted(item):
                progress = reader(item, controlled[item["metadata"]["uid"]])
                if progress.busy:
                    self.busy.append(f'the controller of {kind.kind} "{name_of(item)}" has more to do')
                if progress.have < progress.want:
                    self.short.append(Shortfall(cluster, kind, item, progress))

    def _is_leaving(self, item: Json) -> bool:
        metadata = item["metadata"]
        if _is_deleted(item):
            finalizers = set(metadata.get("finalizers") or ())
            return bool(finalizers) and finalizers <= _PASSING_FINALIZERS
        owners = metadata.get("ownerReferences") or ()
        return bool(owners) and all(map(self._is_gone, owners))

    def _is_gone(self, owner: Json) -> bool:
        return owner["uid"] not in self.versions and (owner["uid"] in self._deleted or owner["kind"] in self._listed)


def controller_of(item: Json) -> Json | None:
    return next((each for each in item["metadata"].get("ownerReferences") or () if each.get("controller")), None)


def _is_deleted(item: Json) -> bool:
    return "deletionTimestamp" in item["metadata"]
