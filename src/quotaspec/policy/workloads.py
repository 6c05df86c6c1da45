"""One look at a scenario's workloads: who has more to do, and who lacks pods."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from quotaspec.kube.api import DRY_RUN, FROM_CACHE
from quotaspec.kube.discovery import Kind
from quotaspec.model import labels
from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, dig, name_of, selects
from quotaspec.model.kinds import CLAIMS, EVENTS, STATEFUL_SETS
from quotaspec.policy.progress import READERS, Progress, is_active

if TYPE_CHECKING:
    from quotaspec.policy.cluster import Cluster

# Controllers remove these within moments, and the next two once nothing holds them. Any other may stay for good.
_PASSING_FINALIZERS = {"orphan", "batch.kubernetes.io/job-tracking", "service.kubernetes.io/load-balancer-cleanup"}
_FOREGROUND, _CLAIM_PROTECTION = "foregroundDeletion", "kubernetes.io/pvc-protection"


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
        """What admission would say to its next pod, or to a claim that this needs first."""
        api, claims = self.cluster.api, self.cluster.kinds[CLAIMS]
        for claim in self.progress.next_claims:
            if api.request("GET", claims.path(self._namespace, name_of(claim))).status == 404:
                answer = api.request("POST", claims.path(self._namespace), claims.typed(claim), DRY_RUN)
                if answer.refused:
                    return answer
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
    """The kinds are read at once. Only a consistent look that agrees with an earlier one shows a single moment."""

    def __init__(
        self, cluster: Cluster, namespaces: list[str], resources: Iterable[str], deleted: set[str], *, from_cache: bool
    ) -> None:
        """The deleted objects are given by uid."""
        kinds = sorted(map(cluster.kinds.__getitem__, resources), key=lambda kind: -len(cluster.facts(kind).makes))
        places, query = list(itertools.product(kinds, namespaces)), FROM_CACHE if from_cache else None
        lists = cluster.at_once(lambda place: cluster.api.items(place[0].path(place[1]), query), places)
        found = [(kind, item) for (kind, _), items in zip(places, lists, strict=True) for item in items]
        self.versions = {item["metadata"]["uid"]: item["metadata"]["resourceVersion"] for _, item in found}
        self._by_resource = {each.resource: [item for kind, item in found if kind is each] for each in kinds}
        self.busy: list[str] = []
        self.short: list[Shortfall] = []
        self._listed, self._deleted = {kind.kind for kind in kinds}, deleted
        self._items = [item for _, item in found]
        self._in_foreground = {
            item["metadata"]["uid"] for item in self._items if _is_deleted(item) and _FOREGROUND in _finalizers(item)
        }
        controlled = defaultdict(list)
        for kind, item in found:
            controlled[dig(controller_of(item), "uid")].append((kind.resource, item))
        for kind, item in found:
            if self._is_leaving(item):
                self.busy.append(f'{kind.kind} "{name_of(item)}" is still being deleted')
            elif (reader := cluster.platform.progress.get(kind.resource)) and not _is_deleted(item):
                makes = cluster.facts(kind).makes  # a stateful set also controls claims and revisions
                own = [each for resource, each in controlled[item["metadata"]["uid"]] if resource in makes or not makes]
                orphans = [each for resource, each in controlled[None] if resource in makes[:1]]
                progress = reader(item, own)
                if progress.busy or _will_regroup(kind, item, own, orphans):
                    self.busy.append(f'the controller of {kind.kind} "{name_of(item)}" has more to do')
                if progress.have < progress.want:
                    self.short.append(Shortfall(cluster, kind, item, progress))

    def items_of(self, resource: str) -> list[Json] | None:
        """None if that resource was not looked at."""
        return self._by_resource.get(resource)

    def _is_leaving(self, item: Json) -> bool:
        metadata = item["metadata"]
        if _is_deleted(item):
            finalizers = _finalizers(item)
            return (
                not (finalizers or metadata.get("deletionGracePeriodSeconds"))  # it is marked, and then removed
                or bool(finalizers & _PASSING_FINALIZERS)
                or (_FOREGROUND in finalizers and not any(_blocks(each, item) for each in self._items))
                or (_CLAIM_PROTECTION in finalizers and not any(_mounts(each, item) for each in self._items))
            )
        owners = metadata.get("ownerReferences") or ()
        return bool(owners) and all(map(self._is_gone, owners))

    def _is_gone(self, owner: Json) -> bool:
        if owner["uid"] in self.versions:
            return owner["uid"] in self._in_foreground
        return owner["uid"] in self._deleted or owner["kind"] in self._listed


def controller_of(item: Json) -> Json | None:
    return next((each for each in item["metadata"].get("ownerReferences") or () if each.get("controller")), None)


def _will_regroup(kind: Kind, workload: Json, own: list[Json], orphans: list[Json]) -> bool:
    """A controller lets go of what its selector no longer matches, and adopts what it matches and nobody controls."""
    selector = dig(workload, "spec", "selector")
    if not selector or kind.resource not in READERS:
        return False
    orphans = [each for each in orphans if each["metadata"]["namespace"] == workload["metadata"]["namespace"]]
    if kind.resource == STATEFUL_SETS:
        orphans = [each for each in orphans if re.fullmatch(rf"{re.escape(name_of(workload))}-\d+", name_of(each))]
    strayed = any(is_active(each) and not selects(selector, each) for each in own)
    return strayed or any(is_active(each) and selects(selector, each) for each in orphans)


def _blocks(dependent: Json, owner: Json) -> bool:
    references = dependent["metadata"].get("ownerReferences") or ()
    return any(each["uid"] == owner["metadata"]["uid"] and each.get("blockOwnerDeletion") for each in references)


def _mounts(pod: Json, claim: Json) -> bool:
    """Only a pod that has a node holds its claims."""
    if not dig(pod, "spec", "nodeName") or pod["metadata"]["namespace"] != claim["metadata"]["namespace"]:
        return False
    return name_of(claim) in (
        f"{name_of(pod)}-{each['name']}" if "ephemeral" in each else dig(each, "persistentVolumeClaim", "claimName")
        for each in pod["spec"].get("volumes") or ()
    )


def _finalizers(item: Json) -> set[str]:
    return set(item["metadata"].get("finalizers") or ())


def _is_deleted(item: Json) -> bool:
    return "deletionTimestamp" in item["metadata"]
