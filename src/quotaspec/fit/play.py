"""Playing the stages of an application's life in one project, with the real controllers."""

import secrets
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from quotaspec.fit import stand_ins
from quotaspec.fit.application import Application, goes_after_success
from quotaspec.fit.installer import Installer, Nodes
from quotaspec.fit.meter import UNSCOPED, CannotMeasure, Meter, size_of, unstated_keys
from quotaspec.fit.results import Amounts, Fit, Refusal, peak
from quotaspec.fit.sources import RELEASE, Entry
from quotaspec.model.answer import Cause, could_never_fit
from quotaspec.model.fields import Json, dig
from quotaspec.model.kinds import SECRETS
from quotaspec.model.pods import manifest, pods_in
from quotaspec.policy.progress import is_active
from quotaspec.policy.workloads import Shortfall
from quotaspec.scenario import rollouts
from quotaspec.scenario.workbench import Workbench

_ROLLING = ("Deployment", "StatefulSet", "DaemonSet", "DeploymentConfig")
_SCALING = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "DeploymentConfig")
_FINISHING = ("Job", "CronJob")
# What others need comes first, so that nothing is refused for being early in its file.
_CLUSTER_WIDE = ("CustomResourceDefinition", "PriorityClass", "RuntimeClass", "StorageClass")
_FIRST = (*_CLUSTER_WIDE, "ServiceAccount")


@dataclass
class Played:
    """How one stage went."""

    waited: bool = False  # some pod had to wait for room
    refusals: list[Refusal] = field(default_factory=list)  # those that stand at its end
    readings: dict[str, Amounts] | None = field(default_factory=dict)  # the peaks; None if a quota held them down
    pods: dict[str, list[Json]] = field(default_factory=dict)  # of each workload, when it had most
    unstated: set[str] = field(default_factory=set)

    @property
    def verdict(self) -> Fit:
        return Fit.STUCK if self.refusals else Fit.SLOWED if self.waited else Fit.FITS


class Play:
    def __init__(
        self,
        bench: Workbench,
        nodes: Nodes,
        not_played: dict[str, str],
        quotas: list[Json] | None,
        *,
        unbounded: bool,
    ) -> None:
        """The quotas say what to count; with None, nothing is. In an unbounded play they are not in force."""
        self._bench, self._not_played, self._quotas, self._unbounded = bench, not_played, quotas, unbounded
        self._installer = Installer(bench, nodes, not_played)
        self._meter = Meter(bench.cluster, bench.namespace, bench.seconds)
        self._played = Played()
        self._measured: list[Counter[str]] = []
        self._revision = 0
        self._installed: list[Entry] = []

    def baseline(self) -> Amounts:
        self._bench.await_defaults()
        try:
            return self._meter.read([], [], after_removals=False)[UNSCOPED]
        except CannotMeasure:
            return {}

    def install(self, application: Application) -> Played:
        self._begin()
        self._installed = self._installer.adopt(application.resources)
        self._create([each for each in self._installed if each.body["kind"] in _CLUSTER_WIDE], application)
        self._bench.refresh_quotas()
        self._run_hooks(application, "pre-install")
        self._create([each for each in self._installed if each.body["kind"] not in _CLUSTER_WIDE], application)
        self._run_hooks(application, "post-install")
        return self._end()

    def roll_out(self, application: Application, *, changed: bool) -> Played:
        """Apply a changed application, or give each workload of the same one a new revision."""
        self._begin()
        self._run_hooks(application, "pre-upgrade")
        before = self._rolling()
        if changed:
            self._apply(application)
        else:
            self._revise(list(before.values()))
        shortfalls, _ = self._play_out(growing=False)
        if not (self._unbounded or shortfalls) and (lucky := self._lucky(before, changed=changed)):
            self._revise(lucky)
            self._play_out(growing=False)
        self._run_hooks(application, "post-upgrade")
        return self._end()

    def scale(self, application: Application) -> Played:
        self._begin()
        for title, (_, most) in application.autoscaled.items():
            if entry := self._installer.entries.get(title):
                self._installer.patch(entry, {"spec": {"replicas": most}})
            else:
                self._not_played.setdefault(title, "an autoscaler names it, but it is not in the application")
        return self._end()

    def _rolling(self) -> dict[str, Entry]:
        return {title: each for title, each in self._installer.entries.items() if each.body["kind"] in _ROLLING}

    def _revise(self, workloads: list[Entry]) -> None:
        for entry in workloads:
            revision = {"annotations": {"quotaspec.io/revision": secrets.token_hex(4)}}
            self._note_if_it_never_rolls(entry)
            self._installer.patch(entry, {"spec": {"template": {"metadata": revision}}})

    def _lucky(self, before: dict[str, Entry], *, changed: bool) -> list[Entry]:
        """Those that rolled only in room which another's rollout lent them. Had they come last, there would be none."""
        lucky = []
        for title, entry in self._rolling().items():
            old = dig(before[title].body, "spec", "template") if title in before else None
            new = dig(entry.body, "spec", "template")
            rolled_alike = old and new and size_of(old) == size_of(new) and not (changed and old == new)
            if rolled_alike and rollouts.never_dips(entry.body):
                trial = self._bench.cluster.dry_run_pod(self._bench.namespace, new["spec"], new.get("metadata"))
                lucky += [entry] if trial.cause is Cause.QUOTA else []
        return lucky

    def _begin(self) -> None:
        self._played, self._measured = Played(), []
        self._installer.refusals.clear()

    def _end(self) -> Played:
        shortfalls, pods = self._play_out(growing=True)
        self._measure(pods)
        refusals = {each.object: each for each in map(self._refusal, shortfalls)}
        self._played.refusals = sorted([*self._installer.refusals, *refusals.values()], key=lambda each: each.object)
        return self._played

    def _create(self, entries: list[Entry], application: Application) -> None:
        """Jobs come once everything else is up: a cron job may fire at any time, and so needs room on top."""

        def turn(entry: Entry) -> tuple[int, bool, bool]:
            kind = entry.body["kind"]
            return (
                _FIRST.index(kind) if kind in _FIRST else len(_FIRST),
                bool(next(pods_in(entry.body), None)),
                kind != "Pod",
            )

        for entry in sorted((each for each in entries if each.body["kind"] not in _FINISHING), key=turn):
            self._installer.create(_within_autoscaler(entry, application))
        jobs = [each for each in entries if each.body["kind"] in _FINISHING]
        if jobs:
            self._play_out(growing=True)
        for entry in jobs:
            created = self._installer.create(entry)
            if created and entry.body["kind"] == "CronJob" and not dig(entry.body, "spec", "suspend"):
                self._installer.create(replace(created, body=stand_ins.job_of(created.body)), known_as=entry.title)

    def _apply(self, application: Application) -> None:
        old = {each.title: each for each in self._installed}
        self._installed = self._installer.adopt(application.resources)
        changed = [each for each in self._installed if each.title not in old or old[each.title].body != each.body]
        updated = [each for each in changed if each.title in old and each.body["kind"] in (*_ROLLING, *_SCALING)]
        replaced = [each for each in changed if each not in updated]
        for entry in replaced:  # to a quota, an edit is the same as a new object in the old one's place
            self._installer.remove(entry.title)
        self._bench.refresh_quotas()
        self._bench.rest()
        self._create([each for each in replaced if each.body["kind"] not in _FINISHING], application)
        for entry in updated:
            self._note_if_it_never_rolls(entry)
            self._installer.update(_within_autoscaler(entry, application))
        if application.has_chart:  # Helm removes what the new version lacks, and kubectl apply does not
            for title in old.keys() - {each.title for each in self._installed}:
                self._installer.remove(title)
        if jobs := [each for each in replaced if each.body["kind"] in _FINISHING]:
            self._play_out(growing=False)
            self._create(jobs, application)

    def _run_hooks(self, application: Application, event: str) -> None:
        if application.has_chart and event.startswith("pre-"):  # Helm keeps each revision in a Secret
            self._revision += 1
            record = self._bench.cluster.kinds[SECRETS].typed(
                manifest(SECRETS, f"sh.helm.release.v1.{RELEASE}.v{self._revision}")
            )
            self._installer.create(Entry("Helm's record of the release", record))
        hooks = self._installer.adopt(application.hooks(event)) if application.hooks(event) else []
        if hooks:
            self._play_out(growing=True)
        for hook in hooks:
            self._installer.remove(hook.title)
            self._bench.rest()
            if self._installer.create(hook) and next(pods_in(hook.body), None):
                self._play_out(growing=True)
        if leaving := [hook for hook in hooks if goes_after_success(hook)]:
            shortfalls, pods = self._play_out(growing=True)
            self._measure(pods)
            stuck = {self._title(each.kind.kind, each.item) for each in shortfalls}
            for hook in (each for each in leaving if each.title not in stuck):
                self._installer.remove(hook.title)
            self._bench.rest()

    def _play_out(self, *, growing: bool) -> tuple[list[Shortfall], list[Json]]:
        """While usage only grows, a later reading will be at least as high."""

        def at_rest(pods: list[Json], shortfalls: list[Shortfall], about_to_fall: bool) -> None:
            self._note(pods, shortfalls)
            sizes = Counter(size_of(pod) for pod in pods if is_active(pod))
            if (about_to_fall or not growing) and not any(sizes <= earlier for earlier in self._measured):
                self._measure(pods)

        return rollouts.play_out(self._bench, at_rest)

    def _note(self, pods: list[Json], shortfalls: list[Shortfall]) -> None:
        played, by_workload = self._played, defaultdict(list)
        played.waited |= bool(shortfalls)
        if (shortfalls or self._installer.refusals) and not self._unbounded:
            played.readings = None
        active = list(filter(is_active, pods))
        played.unstated |= unstated_keys(active)
        for pod in active:
            by_workload[self._title("Pod", pod)].append(pod)
        played.pods |= {
            title: members for title, members in by_workload.items() if len(members) > len(played.pods.get(title, ()))
        }

    def _measure(self, pods: list[Json]) -> None:
        readings = self._played.readings
        if readings is None or self._quotas is None:
            return
        active = [pod for pod in pods if is_active(pod)]
        uids = {pod["metadata"]["uid"] for pod in active}
        try:
            now = self._meter.read(
                self._bench.adopt(self._quotas), pods, after_removals=self._bench.has_removed_pods(uids)
            )
        except CannotMeasure:
            self._played.readings = None
            return
        self._measured.append(Counter(map(size_of, active)))
        for name, used in now.items():
            readings[name] = peak(
                readings.get(name, {}), {self._bench.plain(key): amount for key, amount in used.items()}
            )

    def _note_if_it_never_rolls(self, entry: Entry) -> None:
        spec = entry.body.get("spec")
        if dig(spec, "paused") or dig(spec, "updateStrategy", "type") == "OnDelete":
            self._not_played[self._installer.titles.get(entry.title, entry.title)] = (
                "it does not roll out by itself: it is paused, or OnDelete"
            )

    def _title(self, kind: str, item: Json) -> str:
        title = rollouts.workload_of(kind, item)
        return self._installer.titles.get(title, title)

    def _refusal(self, shortfall: Shortfall) -> Refusal:
        title, answer = self._title(shortfall.kind.kind, shortfall.item), shortfall.trial()
        if not (answer and answer.refused):
            return Refusal(title, self._bench.plain(shortfall.refusal()))
        entry = self._installer.entries.get(rollouts.workload_of(shortfall.kind.kind, shortfall.item))
        refusal = self._installer.refusal(
            title, entry.source if entry else title, answer, shortfall.progress.next_pod or {}
        )
        # Which workload loses in a full quota is a race.
        return replace(refusal, at_fault=answer.cause is not Cause.QUOTA or could_never_fit(answer.message))


def _within_autoscaler(entry: Entry, application: Application) -> Entry:
    """The autoscaler would bring the replicas within its bounds a moment later."""
    bounds, spec = application.autoscaled.get(entry.title), entry.body.get("spec")
    if not bounds or not isinstance(spec, dict) or not isinstance(replicas := spec.get("replicas", 1), int):
        return entry
    return replace(
        entry, body={**entry.body, "spec": {**spec, "replicas": replicas and min(max(replicas, bounds[0]), bounds[1])}}
    )
