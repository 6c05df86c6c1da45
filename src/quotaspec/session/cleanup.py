"""Removing what runs have made, and telling live runs from dead ones."""

import contextlib
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.model import labels
from quotaspec.model.errors import QuotaspecError
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import NAMESPACES
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.progress import condition

BEAT_SECONDS = 2.0
SILENCE_SECONDS = 10.0
REMOVAL_SECONDS = 600.0
STALL_SECONDS = 15.0  # the least time without progress after which a removal is given up; a namespace takes 5 s


@dataclass(frozen=True)
class Leftover:
    kind: Kind
    item: Json
    marks: Json

    @property
    def run(self) -> str:
        return str(self.marks[labels.RUN])

    @property
    def uid(self) -> str:
        return str(self.item["metadata"]["uid"])

    @property
    def hindrance(self) -> str:
        if finalizers := self.item["metadata"].get("finalizers"):
            return f"held by the finalizer {', '.join(finalizers)}"
        return str(dig(condition(self.item, "NamespaceFinalizersRemaining"), "message") or "still terminating")

    def __str__(self) -> str:
        return f"{self.kind.resource}/{name_of(self.item)}"


class Heartbeat:
    """Shows that a run is alive, by counting on its canary's namespace. No clocks need to agree."""

    def __init__(self, cluster: Cluster) -> None:
        self._stop = threading.Event()
        threading.Thread(target=self._beat, args=(cluster, cluster.canary_namespace), daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def _beat(self, cluster: Cluster, namespace: str) -> None:
        for beat in itertools.count():
            with contextlib.suppress(QuotaspecError):  # the scenarios report a lost cluster
                cluster.platform.mark(namespace, {labels.HEARTBEAT: str(beat)})
            if self._stop.wait(BEAT_SECONDS):
                return


def leftovers(cluster: Cluster, run: str | None = None, kinds: set[Kind] | None = None) -> list[Leftover]:
    """The namespaces and other cluster-wide objects of one run or of all, of all kinds that the user may list."""
    namespaces = cluster.kinds[cluster.platform.namespace_resource]
    selector = {"labelSelector": f"{labels.RUN}={run}" if run else labels.RUN}

    def of_kind(kind: Kind) -> list[Leftover]:
        if kind == namespaces:
            items = cluster.api.items(kind.path(), selector if cluster.platform.labels_namespaces_at_once else None)
        else:
            items = cluster.api.request("GET", kind.path(), query=selector).body.get("items") or []
        found = [Leftover(kind, item, cluster.platform.marks(item)) for item in items]
        return [each for each in found if each.marks and run in (None, each.run)]

    if kinds is None:
        listable = [kind for kind in cluster.kinds.all() if not kind.namespaced and kind.verbs >= {"list", "delete"}]
        # A project is another view of its namespace.
        kinds = {namespaces, *(kind for kind in listable if kind.resource != NAMESPACES and kind.kind != "Project")}
    with ThreadPoolExecutor(8) as pool:
        return sorted(itertools.chain(*pool.map(of_kind, kinds)), key=str)


def live_runs(cluster: Cluster, found: list[Leftover], seconds: float = SILENCE_SECONDS) -> set[str]:
    """Those of the runs whose heartbeat moves within the time."""
    first_seen = {each.uid: each.marks.get(labels.HEARTBEAT) for each in found}
    beating = {each.run for each in found if each.marks.get(labels.HEARTBEAT)}
    live: set[str] = set()
    for _ in attempts(seconds, longest_pause=0.5):
        if beating <= live:
            break
        now = leftovers(cluster, kinds={cluster.kinds[cluster.platform.namespace_resource]})
        live |= {each.run for each in now if each.marks.get(labels.HEARTBEAT) != first_seen.get(each.uid)}
    return live


def remove(cluster: Cluster, found: list[Leftover]) -> list[str]:
    """Delete all at once, then wait for as long as they keep going. Returns what is still there, and why."""

    def delete(each: Leftover) -> str | None:
        options = {"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": each.uid}}
        answer = cluster.api.request("DELETE", each.kind.path(name=name_of(each.item)), options, repeatable=True)
        return None if answer.accepted or answer.status in (404, 409) else f"{each} ({answer})"

    standing = [each for each in found if "deletionTimestamp" not in each.item["metadata"]]
    with ThreadPoolExecutor(8) as pool:
        refused = {
            each.uid: reason for each, reason in zip(standing, pool.map(delete, standing), strict=True) if reason
        }
    going = [each for each in found if each.uid not in refused]
    return [*refused.values(), *(f"{each} ({each.hindrance})" for each in _await_gone(cluster, going))]


def _await_gone(cluster: Cluster, going: list[Leftover]) -> list[Leftover]:
    progressed = time.monotonic()
    for _ in attempts(REMOVAL_SECONDS):
        if not going or time.monotonic() - progressed > max(cluster.timeout, STALL_SECONDS):
            break
        uids, runs = {each.uid for each in going}, {each.run for each in going}
        now = leftovers(cluster, runs.pop() if len(runs) == 1 else None, {each.kind for each in going})
        going = [each for each in now if each.uid in uids]
        if len(going) < len(uids):
            progressed = time.monotonic()
    return going
