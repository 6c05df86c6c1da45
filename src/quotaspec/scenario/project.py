"""A scenario's own corner of the cluster. Steps do everything through this face."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Self

from quotaspec.inputs.command_lines import Command
from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.kube.permissions import permits
from quotaspec.kube.waiting import Check, Subject
from quotaspec.model import labels
from quotaspec.model.answer import Answer
from quotaspec.model.errors import Broken, Interference, Slip
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import NAMESPACES, PODS
from quotaspec.model.results import Phase
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import counted_resource
from quotaspec.policy.enforcement import Enforcement
from quotaspec.policy.settling import Change, Settling
from quotaspec.policy.workloads import Shortfall
from quotaspec.scenario import bundles, commands, slips
from quotaspec.scenario.bursts import Bursts
from quotaspec.scenario.control_plane import ControlPlane
from quotaspec.scenario.events import EventMarks
from quotaspec.scenario.interference import Inquiry
from quotaspec.scenario.judging import Judge
from quotaspec.scenario.kubelet import PodPhase, pod_status
from quotaspec.scenario.outcomes import Outcomes
from quotaspec.scenario.ownership import Ownership
from quotaspec.scenario.record import Record, StepRecord
from quotaspec.scenario.workbench import Workbench
from quotaspec.scenario.writing import IN_BACKGROUND, Write, Writer


@dataclass(frozen=True)
class Outlook:
    """What a scenario's later steps will need, which its earlier ones must know."""

    reads_events: bool = False
    classes: frozenset[str] = frozenset()  # the classes that its sentences name


class Project:
    """As a context manager, it makes the namespace and removes what was made."""

    def __init__(
        self, cluster: Cluster, timeout: float | None = None, outlook: Outlook | None = None, parent: Self | None = None
    ) -> None:
        outlook = outlook or Outlook()
        self.cluster = cluster
        self.timeout = timeout or cluster.timeout
        self.record = Record()
        self.api = cluster.api.recording(self.record.add)
        self._ownership: Ownership = Ownership(cluster, parent._ownership if parent else None)
        self._outcomes = Outcomes()
        self._ownership.classes.update(outlook.classes)
        self.namespace, self.namespaces = self._ownership.namespace, self._ownership.namespaces
        self._enforcement = Enforcement(cluster, self.api, self.namespaces, self.timeout)
        self._settling = Settling(cluster, self.namespaces, self._enforcement, self.timeout)
        marks = EventMarks(cluster, self.namespaces, wanted=outlook.reads_events)
        parts = (self._ownership, self._outcomes, self._enforcement, self._settling, marks)
        self._writer = Writer(cluster, self.api, self.api, *parts)
        self._judge = Judge(cluster, self.api, *parts, self.timeout, may_give_up=not timeout)
        self.workbench = Workbench(self._writer, self.timeout)
        self.bursts = Bursts(self._writer, self.record)
        self.control_plane = ControlPlane(self._writer)

    # Its life

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, at: TracebackType | None) -> None:
        self.close()

    def open(self) -> None:
        if making := self._ownership.making:
            making.result()
        else:
            self.cluster.make_namespace(self.api, {"name": self.namespace, "labels": self._ownership.labels})
        self._ownership.add(self.kind(NAMESPACES), "", self.namespace)
        self._enforcement.await_cluster_policies(self.namespace)

    def close(self, *, keep: bool = False) -> None:
        self._ownership.release(keep=keep)

    def sibling(self) -> Self:
        """A further project for the same scenario, with a record of its own."""
        return type(self)(self.cluster, self.timeout, parent=self)

    def begin_step(self, phase: Phase) -> None:
        self._outcomes.begin(phase)
        self.record.steps.append(StepRecord())

    def finish(self) -> None:
        """Nothing passes unchecked."""
        self._outcomes.finish()
        if not self.cluster.handle.throwaway:
            self.require_namespace()

    def require_namespace(self) -> None:
        self._ownership.require_namespace()

    def interference(self, *, as_expected: bool) -> Interference | None:
        """How the cluster's own policies touched the scenario, if they did."""
        return Inquiry(self.cluster, self._writer, self._judge, self.record).interference(as_expected=as_expected)

    def unenforced(self) -> list[str]:
        """What the run has found this cluster not to enforce."""
        return [
            each.unenforced for each in self.cluster.probes if each.unenforced and self.cluster.barrier.unenforced(each)
        ]

    # Names and places

    @property
    def current(self) -> str:
        """The namespace that requests go to."""
        return self._ownership.current

    def kind(self, name: str) -> Kind:
        return self.cluster.kinds[name]

    def template_path(self, kind: str) -> tuple[str, ...]:
        """Where an object of this kind has its pod."""
        if (path := self.cluster.facts(self.kind(kind)).pod_at) is None:
            raise Slip(f"a {self.kind(kind).kind} has no pod template that quotaspec knows of: patch it with YAML")
        return path

    def own(self, name: str) -> str:
        """The scenario's own version of a cluster-wide name."""
        return self._ownership.own(name)

    def has_made(self, kind: str, name: str) -> bool:
        return self._ownership.has_made(self.kind(kind), name)

    def namespace_of(self, project: str) -> str:
        return self._ownership.namespace_of(project)

    def work_in(self, project: str) -> None:
        self._ownership.current = self.namespace_of(project)

    def has_alias(self, item: Json) -> bool:
        return any(each["metadata"]["uid"] == item["metadata"]["uid"] for each in self._ownership.aliases.values())

    def set_alias(self, kind: str, alias: str, item: Json) -> None:
        """Let later steps use a word of their own for an object that a controller made."""
        self._ownership.aliases[self.kind(kind).resource, alias] = item
        self._ownership.use(self.kind(kind).resource, name_of(item))

    def note(self, text: str) -> None:
        """Add a line to this step in the report."""
        self.record.step.notes.append(text)

    def attach(self, title: str, text: str, media_type: str = "text/plain") -> None:
        """Add a text or an SVG picture to this step in the report."""
        self.record.step.attachments.append((title, text, media_type))

    def disrupt(self, what: str) -> None:
        """Claim the right to affect the whole cluster. Such scenarios take turns."""
        self._ownership.disrupt(what)

    def act_as(self, user: str) -> None:
        """Send later When steps as a user whom the scenario has given the right to create pods."""
        actor = self._writer.actor.acting_as(user)
        if not any(permits(actor, "create", PODS, self.current) for _ in attempts(self.timeout)):  # through a cache
            raise Broken("the role was bound, but does not let its holder create pods")
        self._writer.actor, self._outcomes.denials_count = actor, True

    def opt_in(self) -> None:
        """Let the resource override rewrite this project's pods."""
        self.patch(NAMESPACES, self.current, {"metadata": {"labels": {labels.OVERRIDE_OPT_IN: "true"}}})
        self._enforcement.opted_in = True

    # Writing

    def create(self, item: Json, *, strict: bool = False) -> Answer:
        """Create an object. With strict, a field that the server does not know is an error."""
        return self._writer.create(item, strict=strict)

    def load(self, items: list[Json], *, from_file: bool) -> None:
        """Create objects as a team keeps them, in order, and stop at the first that is turned down."""
        before = set(self._outcomes.dead_keys)
        bundles.load(items, self._writer)
        for key in self._outcomes.dead_keys.keys() - before if from_file else ():  # it may be meant for another cluster
            self.note(self._outcomes.dead_keys.pop(key))

    def patch(self, kind: str, name: str, patch: Json, subresource: str = "", *, strict: bool = False) -> Answer:
        """Patch as kubectl does: a strategic merge, or a plain merge for a custom kind."""
        return self._writer.write(self._write("PATCH", kind, name, patch, subresource, strict))

    def post(self, kind: str, name: str, subresource: str, body: Json) -> Answer:
        return self._writer.write(self._write("POST", kind, name, body, subresource))

    def delete(self, kind: str, name: str) -> Answer:
        return self._writer.write(replace(self._write("DELETE", kind, name), query=IN_BACKGROUND))

    def delete_labelled(self, kind: str, selector: str) -> None:
        found = self.kind(kind)
        if not found.namespaced:
            raise Broken(f"{found.plural} are cluster-wide: delete the scenario's own by name")
        names = [name_of(item) for item in self.find(kind, {"labelSelector": selector})]
        if not names:
            raise Slip(f'no {found.plural} are labelled "{selector}"')
        if "deletecollection" in found.verbs:
            self._writer.write(Write("DELETE", found, self.current, query={"labelSelector": selector, **IN_BACKGROUND}))
        else:
            for name in names:
                self.delete(kind, name)

    def dry_run(self, item: Json, *, as_outcome: bool = False) -> Answer:
        """Ask what admission would say to an object. The answer is the caller's to judge, unless it is the step's."""
        answer = self._writer.dry_run(self.cluster.kinds.of(item), item)
        if as_outcome:
            self._outcomes.conclude(answer)
        elif self._outcomes.phase is Phase.THEN:
            self._judge.inspected.add(self.cluster.kinds.of(item).resource)
        return answer

    def dry_run_patch(self, kind: str, name: str, patch: Json) -> Answer:
        answer = self._writer.rehearse(self._write("PATCH", kind, name, patch, strict=True))
        self._outcomes.conclude(answer)
        return answer

    def run(self, command: Command) -> Answer:
        if not command.writes:  # a Then step will look at what it prints
            words = [word.partition("/")[0] for at in command.targets for word in command.words[at].split(",")]
            self._judge.inspected.update(
                kind.resource if (kind := self.cluster.kinds.find(word)) else PODS for word in words
            )
        return commands.run(command, self._writer, self.record, self.timeout)

    def report_phase(self, pod: str, phase: PodPhase) -> None:
        """Write a pod's status as a kubelet would."""
        self.note(f"No node runs this pod. Its status was set to {phase} as a kubelet would set it.")
        self._writer.catch_up(self._writer.settling.await_workloads)  # a controller may be about to make the pod
        answer = self.patch(PODS, pod, {"status": pod_status(self.get(PODS, pod), phase)}, "status")
        if not answer.accepted:
            raise Broken(f"the pod's status could not be written: {answer}")

    def outcome(self) -> Answer:
        """The answer to the last When step, which now counts as checked."""
        answer = self.record.step.judged = self._outcomes.take()
        return answer

    def leave_unjudged(self, setback: str) -> None:
        """This step did not get its way. Like a refusal, that breaks set-up, and a Then step must look at it."""
        self._outcomes.leave_unjudged(setback)

    def mark_judged(self) -> None:
        self._outcomes.setback = None

    # Reading

    def get(self, kind: str, name: str) -> Json:
        """An object as it is now; in a Then step, once the controllers have acted."""
        found = self._inspect(kind)
        if self._outcomes.phase is Phase.THEN:
            self._settling.settle(usage=True)
        return self.api.get(found.path(self.current, self._ownership.real_name(found, name)))

    def find(self, kind: str, query: Mapping[str, str] | None = None) -> list[Json]:
        return self.wait_for_all(kind, lambda items: None, query)

    def wait(self, kind: str, name: str, check: Callable[[Json], str | None], *, hold: float = 0) -> Json:
        """Wait until the object exists and the check has no complaint; or insist on that for `hold` seconds."""
        return self._judge.await_one(self._inspect(kind), name, check, hold_for=hold)

    def wait_for_all(self, kind: str, check: Check, query: Mapping[str, str] | None = None) -> list[Json]:
        self._inspect(kind)
        return self.wait_for_names(kind, check, query)

    def wait_for_names(
        self, kind: str, check: Check, query: Mapping[str, str] | None = None, *, everywhere: bool = False
    ) -> list[Json]:
        """The same, for a check that looks only at which objects there are."""
        found = self.kind(kind)
        if self._outcomes.phase is Phase.THEN and not query:
            self._judge.counted.add(found.resource)
        return self._judge.await_all(Subject(found, None if everywhere else self.current, "", query or {}), check)

    def wait_as_actor(self, kind: str, check: Check) -> list[Json]:
        """The same, as whoever sends the When steps sees it."""
        self._enforcement.enforce_for(self.kind(kind))
        return self._judge.await_all(Subject(self.kind(kind), self.current), check, api=self._writer.actor)

    def wait_for_absence(self, kind: str, name: str) -> None:
        self._judge.await_absence(self.kind(kind), name)

    def wait_for_warnings(self, kind: str, name: str, reason: str, good: Callable[[list[Json]], bool]) -> None:
        self._judge.await_warnings(self.kind(kind), name, reason, good)

    def await_workloads(self) -> None:
        """Wait until the scenario's workloads have made the pods that they can."""
        self._settling.settle(usage=False)

    def shortfalls(self) -> list[Shortfall]:
        return self._settling.shortfalls()

    def check_absences(self, kind: str, fields: Json) -> None:
        slips.check_absences(self.kind(kind), fields, self.cluster, self.record)

    def quota_key(self, key: str) -> str:
        """A key that a Then step is about, as the scenario's quotas spell it."""
        key = bundles.own_key(key, self._ownership)
        self._outcomes.dead_keys.pop(key, None)
        self._judge.counted.add(counted_resource(key, self.cluster) or "")
        return key

    def has_deleted_for(self, key: str) -> bool:
        """Whether the scenario deleted something that this key counts, and that is gone."""
        deletions = [each for each in self._writer.sent if each.change is Change.DELETED]
        counted = [each for each in deletions if each.kind.resource == counted_resource(key, self.cluster)]
        return any(
            not (each.name and Subject(each.kind, each.namespace, each.name).read(self.cluster.api)[0])
            for each in counted
        )

    def _inspect(self, kind: str) -> Kind:
        found = self.kind(kind)
        if self._outcomes.phase is Phase.THEN:
            self._judge.inspected.add(found.resource)
        return found

    def _write(
        self, method: str, kind: str, name: str, body: Json | None = None, subresource: str = "", strict: bool = False
    ) -> Write:
        found = self.kind(kind)
        return Write(
            method, found, self.current, self._ownership.own_object(found, name), body, {}, subresource, strict
        )
