"""Looking at the cluster for a step. A Then step sees the state in which the controllers leave it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import Check, Subject, hold, wait
from quotaspec.model.answer import Cause
from quotaspec.model.errors import Mismatch, Slip, Unsettled
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import EVENTS, Role
from quotaspec.model.results import Phase
from quotaspec.policy.cluster import GLANCE_SECONDS, Cluster
from quotaspec.policy.enforcement import Enforcement
from quotaspec.policy.progress import READERS
from quotaspec.policy.settling import Settling
from quotaspec.policy.workloads import Shortfall
from quotaspec.scenario.events import EventMarks, reworded
from quotaspec.scenario.outcomes import Outcomes
from quotaspec.scenario.ownership import Ownership

_REFUSED_A_POD = "FailedCreate"


@dataclass
class Judge:
    cluster: Cluster
    api: Api
    ownership: Ownership
    outcomes: Outcomes
    enforcement: Enforcement
    settling: Settling
    event_marks: EventMarks
    seconds: float
    may_give_up: bool  # not if the scenario says itself how long to wait
    inspected: set[str] = field(default_factory=set)  # the resources whose fields a Then step has looked at
    counted: set[str] = field(default_factory=set)  # those whose number, or whose usage, it has

    def await_all(self, subject: Subject, check: Check, *, hold_for: float = 0, api: Api | None = None) -> list[Json]:
        """A statement that holds may be about to stop. One that does not hold yet is left to come true unaided."""
        kind, api = subject.kind, api or self.api
        self.enforcement.await_defaults(self.ownership.current, kind.resource)
        is_quota = self.cluster.facts(kind).role is Role.QUOTA
        if hold_for:
            self.settling.settle(usage=is_quota)
            items = hold(api, subject, check, hold_for)
        else:
            items = self._wait(api, subject, check)
            if self.outcomes.phase is Phase.THEN and self.settling.before_verdict(kind, items):
                items = self._wait(api, subject, check)
        # Admission knows of its own charges. It has yet to hear of the controller's, or of another server's.
        if is_quota and (self.settling.moved or self.cluster.may_have_several_servers):
            self.enforcement.usage_changed()
        if not items and self.outcomes.phase is Phase.THEN:
            self.ownership.require_namespace()
        self.ownership.use(kind.resource, *map(name_of, items))
        return items

    def _wait(self, api: Api, subject: Subject, check: Check) -> list[Json]:
        """Where the run is red already, a statement that is false of controllers at rest is not waited for."""
        ailments = self.enforcement.ailments() if self.may_give_up else []
        if not ailments or self._may_have_an_operator():
            return wait(api, subject, check, self.seconds)
        stillness = None
        for _ in attempts(self.seconds):
            try:
                return wait(api, subject, check, GLANCE_SECONDS)
            except Mismatch as error:
                complaint = error.seen
            before, stillness = stillness, self.settling.stillness()
            if stillness is not None and stillness == before:
                raise Mismatch("\n\n".join([complaint, *ailments]), seen=complaint)
        raise Mismatch(f"{complaint}\n\nWaited {self.seconds:g} s.", seen=complaint)

    def _may_have_an_operator(self) -> bool:
        """Of a controller that we do not know, we cannot tell whether it is at rest."""
        cluster, kinds = self.cluster, (each.kind for each in self.ownership.made)
        return not cluster.handle.throwaway and any(cluster.facts(kind).role is Role.UNKNOWN for kind in kinds)

    def await_one(self, kind: Kind, name: str, check: Callable[[Json], str | None], *, hold_for: float = 0) -> Json:
        real = self.ownership.real_name(kind, name)
        last: list[Json] = []

        def check_one(items: list[Json]) -> str | None:
            last[:] = self.ownership.meant(kind, name, items)
            return check(last[0]) if last else f'{kind.kind} "{name}" does not exist.'

        try:
            return self.await_all(Subject(kind, self.ownership.current, real), check_one, hold_for=hold_for)[0]
        except Mismatch:
            if not last:
                self._require_used(kind, name)
            raise

    def await_absence(self, kind: Kind, name: str) -> None:
        real = self.ownership.real_name(kind, name)

        def check(items: list[Json]) -> str | None:
            self.ownership.use(kind.resource, *map(name_of, items))
            return f'{kind.kind} "{name}" exists.' if self.ownership.meant(kind, name, items) else None

        self.await_all(Subject(kind, self.ownership.current, real), check)
        self._require_used(kind, name)

    def await_warnings(self, kind: Kind, name: str, reason: str, good: Callable[[list[Json]], bool]) -> None:
        """Wait until the Warning events with this reason are good, and one of those that make them so is fresh."""
        real, marks = self.ownership.real_name(kind, name), self.event_marks
        about: list[Json] = []
        nudged: list[bool] = []

        def check(events: list[Json]) -> str | None:
            about[:] = [each for each in events if _subject_of(each) == (kind.kind, real)]
            warnings = [each for each in about if (each.get("type"), each.get("reason")) == ("Warning", reason)]
            if not good(warnings):
                return _events_seen(events, about, f'{kind.kind} "{name}"')
            if any(marks.is_fresh(each, real) and good([each]) for each in warnings):
                return None
            if not nudged:  # if it is still refused, it will say so again at once
                nudged.append(True)
                if shortfall := self._shortfall(kind, real):
                    self.settling.nudge(shortfall)
            return "That event is from before the last write, and has not come again."

        try:
            self.await_all(Subject(self.cluster.kinds[EVENTS], self.ownership.current), check)
        except Mismatch as error:
            if not about and not isinstance(error, Unsettled):
                self._require_used(kind, name)
            raise
        outlived = any(marks.is_older_than_a_write(each) for each in about if each.get("reason") == reason)
        keeps_trying = kind.resource in READERS  # OpenShift's controllers give up, and their events stay true
        if reason == _REFUSED_A_POD and (
            keeps_trying or (outlived and kind.resource in self.cluster.platform.progress)
        ):
            self._require_refused(kind, real, [each for each in about if each.get("reason") == reason], good)

    def _shortfall(self, kind: Kind, name: str) -> Shortfall | None:
        short = self.settling.shortfalls()
        return next((each for each in short if (each.kind.resource, name_of(each.item)) == (kind.resource, name)), None)

    def _require_refused(self, kind: Kind, name: str, events: list[Json], good: Callable[[list[Json]], bool]) -> None:
        """Events come late, so one that follows a write may tell of a refusal from before it. Admission knows."""
        if not (shortfall := self._shortfall(kind, name)):
            raise Mismatch(f'That event is out of date. {kind.kind} "{name}" now lacks no pod.')
        for _ in attempts(self.seconds):  # of several quotas that refuse, admission names any one
            trial = shortfall.trial()
            if not trial or trial.cause not in (Cause.QUOTA, Cause.LIMIT_RANGE):
                return
            if any(good([reworded(each, trial.message)]) for each in events if good([each])):
                return
        raise Mismatch(f'That event is out of date. {kind.kind} "{name}" is now refused with: {shortfall.refusal()}')

    def _require_used(self, kind: Kind, name: str) -> None:
        real = self.ownership.real_name(kind, name)
        if not (self.ownership.has_used(kind, real) or self.ownership.has_used(kind, self.ownership.own(name))):
            raise Slip(f'{kind.kind} "{name}" does not exist, and the scenario never used that name: is it misspelt?')


def _subject_of(event: Json) -> tuple[str, str]:
    return dig(event, "involvedObject", "kind"), dig(event, "involvedObject", "name")


def _events_seen(events: list[Json], about: list[Json], subject: str) -> str:
    if not events:
        return "The project has no events at all: does the cluster store them, and are its controllers running?"
    lines = [f"  {each.get('type')} {each.get('reason')}: {each.get('message')}" for each in about[-5:]]
    return "\n".join([f"The last events of {subject}:", *(lines or ["  none"])])
