"""Removing what runs have made, and telling live runs from dead ones."""

import contextlib
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind, Kinds
from quotaspec.kube.waiting import wait
from quotaspec.model import labels
from quotaspec.model.errors import Mismatch, QuotaspecError
from quotaspec.model.fields import Json, dig, name_of

BEAT_SECONDS = 2.0
SILENCE_SECONDS = 10.0
REMOVAL_SECONDS = 120.0
NAMESPACES = "/api/v1/namespaces"


@dataclass(frozen=True)
class Leftover:
    kind: Kind
    name: str
    run: str
    uid: str
    going: bool

    def __str__(self) -> str:
        return f"{self.kind.resource}/{self.name}"


class Heartbeat:
    """Shows that a run is alive, by counting in an annotation. No clocks need to agree."""

    def __init__(self, api: Api, namespace: str) -> None:
        self._stop = threading.Event()
        threading.Thread(target=self._beat, args=(api, namespace), daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def _beat(self, api: Api, namespace: str) -> None:
        for beat in itertools.count():
            if self._stop.wait(BEAT_SECONDS):
                return
            with contextlib.suppress(QuotaspecError):  # the scenarios report a lost cluster
                patch = {"metadata": {"annotations": {labels.HEARTBEAT: str(beat)}}}
                api.request("PATCH", f"{NAMESPACES}/{namespace}", patch, repeatable=True)


def leftovers(api: Api, kinds: Kinds, selector: str) -> list[Leftover]:
    """The namespaces and other cluster-wide objects that match, of all kinds that the user may list."""

    def of_kind(kind: Kind) -> list[Leftover]:
        answer = api.request("GET", kind.path(), query={"labelSelector": selector})
        body = answer.require() if kind.kind == "Namespace" else answer.body
        return [
            Leftover(kind, name_of(item), run, item["metadata"]["uid"], "deletionTimestamp" in item["metadata"])
            for item in body.get("items") or ()
            if (run := dig(item, "metadata", "labels", labels.RUN))
        ]

    # An OpenShift project is another view of its namespace.
    wanted = [kind for kind in kinds.all() if not kind.namespaced and kind.verbs >= {"list", "delete"}]
    with ThreadPoolExecutor(8) as pool:
        return list(itertools.chain(*pool.map(of_kind, [kind for kind in wanted if kind.kind != "Project"])))


def live_runs(api: Api, runs: set[str], seconds: float = SILENCE_SECONDS) -> set[str]:
    """Those of the runs whose heartbeat moves within the time."""
    first_seen: dict[str, str] = {}  # by namespace, since a run's workers have canaries that do not beat
    beating: set[str] = set()
    live: set[str] = set()

    def all_moved(namespaces: list[Json]) -> str | None:
        for namespace in namespaces:
            run = namespace["metadata"]["labels"][labels.RUN]
            if run in runs and (beat := dig(namespace, "metadata", "annotations", labels.HEARTBEAT)):
                beating.add(run)
                if first_seen.setdefault(name_of(namespace), beat) != beat:
                    live.add(run)
        return "silent" if beating - live else None

    with contextlib.suppress(Mismatch):
        wait(api, NAMESPACES, all_moved, seconds, {"labelSelector": labels.RUN})
    return live


def remove(api: Api, found: list[Leftover], *, linger: bool = True) -> list[str]:
    """Delete all at once, then wait once for the namespaces. Returns what is still there."""

    def delete(item: Leftover) -> str | None:
        options = {"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": item.uid}}
        answer = api.request("DELETE", item.kind.path(name=item.name), options, repeatable=True)
        return None if answer.accepted or answer.status in (404, 409) else f"{item} ({answer})"

    with ThreadPoolExecutor(8) as pool:
        staying = list(filter(None, pool.map(delete, [item for item in found if not item.going])))
    names = {item.name for item in found if item.kind.kind == "Namespace"}

    def gone(namespaces: list[Json]) -> str | None:
        return ", ".join(f"namespaces/{name}" for name in map(name_of, namespaces) if name in names) or None

    if linger and names and not staying:
        try:
            wait(api, NAMESPACES, gone, REMOVAL_SECONDS, {"labelSelector": labels.RUN})
        except Mismatch as error:
            staying.append(f"{str(error).splitlines()[0]} (still terminating)")
    return staying
