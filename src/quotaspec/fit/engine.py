"""The stages of an application, under a project's policy.

The verdict comes from a play under that policy. If a quota held anything back there, what the stage needs comes from
a second play, in a project that has the policy's limit ranges and none of its quotas.
"""

import contextlib
from collections.abc import Callable

from quotaspec.fit import meter
from quotaspec.fit.application import Application, as_namespaced
from quotaspec.fit.installer import Installer, Nodes
from quotaspec.fit.play import Play, Played
from quotaspec.fit.results import Allowance, Findings, Fit, Stage, StageName
from quotaspec.fit.sources import Entry
from quotaspec.model.errors import BadInput, Slip
from quotaspec.model.fields import Json, name_of
from quotaspec.model.quotas import quota_limits, quota_scopes, quota_usage
from quotaspec.policy.counting import counted_kind
from quotaspec.scenario.project import Project

DEFAULT_NODES = 3
Act = Callable[[Play], Played]


class Fitting:
    def __init__(self, project: Project, nodes: int = DEFAULT_NODES) -> None:
        self.findings = Findings()
        self._project, self._nodes = project, Nodes(nodes)
        self._application: Application | None = None
        self._acts: list[Act] = []
        self._quotas: list[Json] = []
        self._bounded: Play | None = None
        self._unbounded: Play | None = None
        self._unbounded_acts = 0
        self._exits = contextlib.ExitStack()

    def close(self) -> None:
        self._exits.close()

    def set_policy(self, entries: list[Entry]) -> None:
        bench = self._project.workbench
        installer = Installer(bench, self._nodes, self.findings.not_played)
        bench.await_defaults()  # a quota on config maps or secrets counts these too
        named = [Entry(each.source, as_namespaced(each.body)) for each in entries]
        namespaces = [each for each in named if each.body["kind"] == "Namespace"]
        for entry in namespaces:
            bench.label_like(entry.body)
        # Classes come first, since quotas name them.
        others = sorted(
            (each for each in named if each not in namespaces), key=lambda each: "Class" not in each.body["kind"]
        )
        for entry in installer.adopt(others):
            installer.remove(entry.title)  # a later file replaces an earlier one's policy of that name
            installer.create(entry)
        for refusal in installer.refusals:
            raise BadInput(f"the policy refuses a part of itself, {refusal.object}: {refusal.message}")

    def install(self, application: Application) -> Stage:
        if self._application:
            raise Slip("the scenario has installed an application already: give both as one folder")
        self.set_policy(application.policies)
        self._application, bench = application, self._project.workbench
        self._quotas = [bench.as_written(each) for each in bench.policies() if each["kind"] != "LimitRange"]
        self._bounded = Play(bench, self._nodes, self.findings.not_played, self._quotas, unbounded=not self._quotas)
        self.findings.baseline = self._bounded.baseline()
        for title, namespace in application.elsewhere.items():
            self.findings.not_played[title] = f"it is in the namespace {namespace}"
        return self._stage(StageName.INSTALL, lambda play: play.install(application))

    def roll_out(self, new_version: Application | None = None) -> Stage:
        installed = self._installed()
        application = self._application = new_version or installed
        return self._stage(StageName.ROLLOUT, lambda play: play.roll_out(application, changed=bool(new_version)))

    def scale(self) -> Stage:
        application = self._installed()
        if not application.autoscaled:
            raise Slip("the application has no autoscaler")
        return self._stage(StageName.SCALE, lambda play: play.scale(application))

    def _installed(self) -> Application:
        if not self._application:
            raise Slip("there is no application yet: install one first")
        return self._application

    def _stage(self, name: StageName, act: Act) -> Stage:
        assert self._bounded
        self._acts.append(act)
        was_stuck = self.findings.stuck
        bounded = None if was_stuck and self._quotas else act(self._bounded)
        measured = bounded if bounded and bounded.readings is not None else self._catch_up()
        readings = measured.readings or {}
        judged = None if was_stuck else bounded
        stage = Stage(
            name,
            judged.verdict if judged else None,
            readings.get(meter.UNSCOPED, {}),
            [self._allowance(quota, key, readings) for quota in self._quotas for key in quota_limits(quota)],
            judged.refusals if judged else [],
            meter.costs(self._project.cluster, measured.pods),
            [each.object for each in measured.refusals],
            measured.unstated,
        )
        # While pods are being deleted, a quota may admit more than it allows (kubernetes/kubernetes#123434).
        if stage.verdict is Fit.FITS and any(each.is_short and each.key in stage.needs for each in stage.allowances):
            stage.verdict = Fit.SLOWED
        self.findings.stages.append(stage)
        return stage

    def _allowance(self, quota: Json, key: str, readings: dict[str, dict[str, str]]) -> Allowance:
        needs = readings.get(name_of(quota) if quota_scopes(quota) else meter.UNSCOPED, {}).get(key)
        if needs is None and counted_kind(key, self._project.cluster):  # it counts policies, which no stage changes
            needs = quota_usage(quota).get(key)
        if needs is None:
            self.findings.not_played[f"ResourceQuota/{name_of(quota)} {key}"] = (
                "nothing on this cluster counts that key"
            )
        return Allowance(name_of(quota), key, str(quota_limits(quota)[key]), needs)

    def _catch_up(self) -> Played:
        """Play every stage so far with no quota, and return how the last went."""
        if self._unbounded is None:
            bench = self._exits.enter_context(self._project.sibling()).workbench
            bench.resemble(self._project.workbench)
            self._unbounded = Play(bench, self._nodes, self.findings.not_played, self._quotas, unbounded=True)
        played = [act(self._unbounded) for act in self._acts[self._unbounded_acts :]]
        self._unbounded_acts = len(self._acts)
        return played[-1]
