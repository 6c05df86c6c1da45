"""Letting fit's engine play one demand, in the room that a live namespace has left."""

import json
import queue
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from quotaspec.audit.copies import Copy
from quotaspec.audit.demands import Demand
from quotaspec.audit.stage import Stage
from quotaspec.fit.application import Application
from quotaspec.fit.engine import Fitting
from quotaspec.fit.installer import Nodes
from quotaspec.fit.play import Play
from quotaspec.fit.results import Refusal
from quotaspec.fit.sources import Entry
from quotaspec.model.fields import Json
from quotaspec.model.kinds import DEPLOYMENTS
from quotaspec.model.pods import template
from quotaspec.model.quantity import written
from quotaspec.policy.cluster import Cluster
from quotaspec.scenario.project import Project


class Bound(NamedTuple):
    """A quota's key, with the room that the rest of the namespace leaves."""

    quota: str
    scope: str
    key: str
    room: Fraction


class Trial(NamedTuple):
    """With no name of a workload in it, so that equal ones are played once."""

    limit_ranges: tuple[str, ...]
    bounds: tuple[Bound, ...]
    pod: Copy | None
    replicas: int
    others: tuple[Copy, ...]
    old_pod: Copy | None
    old_replicas: int
    pace: str

    @classmethod
    def of(cls, demand: Demand, limit_ranges: tuple[str, ...], bounds: Iterable[Bound]) -> "Trial":
        old = Counter(pod.spec for pod in demand.replaced if demand.pace)
        usual = max(old, key=old.__getitem__, default=None)
        return cls(
            limit_ranges, tuple(bounds), demand.pod, demand.replicas, demand.others, usual, old.total(), demand.pace
        )


class Trials:
    def __init__(self, stage: Stage, connect: Callable[[], Cluster]) -> None:
        self._stage, self._connect = stage, connect
        self._idle: queue.SimpleQueue[Cluster] = queue.SimpleQueue()  # each has canaries, which serve one at a time
        self._idle.put(stage.cluster)
        self._known: dict[Trial, Refusal | None] = {}

    def refusal(self, trial: Trial) -> Refusal | None:
        """The one that it is stuck on."""
        return self._known[trial]

    def learn(self, trials: Iterable[Trial]) -> None:
        new = list(set(trials) - self._known.keys())
        self._stage.provide_classes(each.old_pod for each in new if each.old_pod)
        self._known |= zip(new, self._stage.each("Playing workloads", self._play, new), strict=True)

    def _play(self, trial: Trial) -> Refusal | None:
        try:
            cluster = self._idle.get_nowait()
        except queue.Empty:
            cluster = self._connect()
        with Project(cluster) as project:
            refusal = self._play_in(project, trial)
        self._idle.put(cluster)
        return refusal

    def _play_in(self, project: Project, trial: Trial) -> Refusal | None:
        play = Play(project.workbench, Nodes(0), {}, None, unbounded=False)
        new = [self._stage.manifest(each, f"other-{number}") for number, each in enumerate(trial.others)]
        if trial.pod:
            new.append(self._workload(trial.pod, trial.replicas, trial.pace, "new"))
        if trial.old_pod:
            play.install(_application([self._workload(trial.old_pod, trial.old_replicas, trial.pace, "old")]))
        Fitting(project).set_policy(_application(_policies(trial)).entries)
        played = play.roll_out(_application(new), changed=True) if trial.old_pod else play.install(_application(new))
        return next(iter(played.refusals), None)

    def _workload(self, pod: Copy, replicas: int, pace: str, revision: str) -> Json:
        manifest = self._stage.manifest(pod)
        if replicas == 1 and not pace:
            return manifest
        manifest["spec"].pop("activeDeadlineSeconds", None)  # which only a job's pods can have from their start
        pods = template("copy", manifest["spec"])
        pods["metadata"]["annotations"] = {"revision": revision}
        spec = {"replicas": replicas, "selector": {"matchLabels": pods["metadata"]["labels"]}, "template": pods}
        strategy = {"strategy": json.loads(pace)} if pace else {}
        return self._stage.cluster.kinds[DEPLOYMENTS].typed({"metadata": {"name": "copy"}, "spec": spec | strategy})


def _policies(trial: Trial) -> list[Json]:
    specs: dict[tuple[str, str], Json] = {
        ("LimitRange", f"range-{number}"): json.loads(spec) for number, spec in enumerate(trial.limit_ranges)
    }
    for bound in trial.bounds:
        spec = specs.setdefault(("ResourceQuota", bound.quota), {**json.loads(bound.scope), "hard": {}})
        spec["hard"][bound.key] = written(max(bound.room, Fraction(0)))
    return [
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec}
        for (kind, name), spec in specs.items()
    ]


def _application(items: list[Json]) -> Application:
    return Application([Entry("a copy", each) for each in items], [], [], {})
