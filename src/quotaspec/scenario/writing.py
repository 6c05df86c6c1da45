"""The path of every write: guard it, wait until the cluster is ready for it, send it, and wait until it is in force."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from quotaspec.kube.api import DRY_RUN, MERGE_PATCH, STRATEGIC_PATCH, Api
from quotaspec.kube.discovery import Kind
from quotaspec.model.answer import Answer, Cause
from quotaspec.model.errors import Interference, Mismatch
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import NAMESPACES, PODS, Role
from quotaspec.model.pods import is_ours, pods_in
from quotaspec.model.results import Phase
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.enforcement import Enforcement
from quotaspec.policy.pod_trial import POD_ADMISSION
from quotaspec.policy.settling import Change, Settling
from quotaspec.scenario import guards, slips
from quotaspec.scenario.events import EventMarks
from quotaspec.scenario.outcomes import Outcomes
from quotaspec.scenario.ownership import Made, Ownership

IN_BACKGROUND = {"propagationPolicy": "Background"}


@dataclass(frozen=True)
class Write:
    method: str
    kind: Kind
    namespace: str
    name: str = ""
    body: Json | None = None
    query: dict[str, str] = field(default_factory=dict)
    subresource: str = ""
    strict: bool = False  # a field that the server does not know is an error

    @property
    def full_query(self) -> dict[str, str]:
        return {**self.query, "fieldValidation": "Strict"} if self.strict else self.query

    @property
    def change(self) -> Change:
        if self.method == "DELETE" or self.subresource == "eviction":
            return Change.DELETED
        if self.method == "POST" and not self.subresource:
            return Change.CREATED
        if self.subresource == "status" and self.kind.resource == PODS:
            return Change.REPORTED
        only_labels = self.body is not None and {*self.body, *(self.body.get("metadata") or ())} == {
            "metadata",
            "labels",
        }
        return Change.LABELLED if only_labels else Change.EDITED


@dataclass
class Writer:
    cluster: Cluster
    api: Api
    actor: Api  # who sends the When steps
    ownership: Ownership
    outcomes: Outcomes
    enforcement: Enforcement
    settling: Settling
    event_marks: EventMarks
    sent: list[Write] = field(default_factory=list)
    unjudged: bool = False  # the caller judges the answers, and says when the controllers are waited for

    @property
    def sender(self) -> Api:
        return self.actor if self.outcomes.phase is Phase.WHEN else self.api

    def create(self, item: Json, *, strict: bool) -> Answer:
        namespace = dig(item, "metadata", "namespace") or self.ownership.current
        if item["kind"] == "Eviction":  # it is no object, but a request about a pod
            pods = self.cluster.kinds[PODS]
            name = self.ownership.own_object(pods, name_of(item))
            body = {**item, "metadata": {**item["metadata"], "name": name}}
            return self.write(Write("POST", pods, namespace, name, body, subresource="eviction"))
        kind = self.cluster.kinds.of(item)
        return self.write(Write("POST", kind, namespace, body=kind.typed(item), strict=strict))

    def write(self, write: Write) -> Answer:
        write = self.guarded(write)
        kind, change = write.kind, write.change
        self.before(write)
        self.note_write(kind, write.name, change)
        answer = self._send(write)
        if answer.accepted:
            self.note_accepted(write, answer)
        if not self.unjudged:
            self.outcomes.conclude(answer)
        elif answer.cause is Cause.NO_PERMISSION:
            answer.require()
        if answer.accepted:
            self.after(kind, write.namespace, change, answer, shows_object=not write.subresource)
            if self.cluster.facts(kind).role is Role.QUOTA and not self.unjudged:
                self.outcomes.dead_keys |= slips.dead_keys(write.body or {}, self.cluster)
        return answer

    def note_accepted(self, write: Write, answer: Answer) -> None:
        name = name_of(answer.body) if write.change is Change.CREATED else write.name
        if write.change is Change.CREATED:
            self.ownership.add(write.kind, write.namespace, name)
        self.ownership.note_finalizers(Made(write.kind, write.namespace, name), write.body or {})

    def dry_run(self, kind: Kind, item: Json) -> Answer:
        write = Write("POST", kind, self.ownership.current, body=self._styled(kind.typed(item)), query=DRY_RUN)
        self.before(write)
        self.sent.append(write)
        return self.actor.request("POST", kind.path(write.namespace), write.body, DRY_RUN)

    def rehearse(self, write: Write) -> Answer:
        write = replace(write, query=DRY_RUN)
        self.before(write)
        return self._send(write)

    def before(self, write: Write) -> None:
        if not self.unjudged:
            judged_by_usage = write.change in (Change.CREATED, Change.EDITED)
            self.catch_up(self.settling.before_write if judged_by_usage else self.settling.await_workloads)
        self.enforcement.before(write.kind, write.namespace, write.body or {})

    def note_write(self, kind: Kind, name: str, change: Change) -> None:
        if self.cluster.facts(kind).is_policy:
            self.event_marks.before_write(None)
        elif change is not Change.CREATED:
            self.event_marks.before_write(name or None)

    def after(self, kind: Kind, namespace: str, change: Change, answer: Answer | None, *, shows_object: bool) -> None:
        self.settling.wrote(kind, change, answer)
        item = (answer.body if answer else {}) if shows_object and change is not Change.DELETED else None
        self.catch_up(lambda: self.enforcement.after(kind, namespace, item))

    def catch_up(self, wait: Callable[[], object]) -> None:
        try:
            wait()
        except Mismatch as error:
            if self.unjudged:
                raise
            self.outcomes.defer(error)

    def guarded(self, write: Write) -> Write:
        cluster, ownership, kind, body = self.cluster, self.ownership, write.kind, write.body
        if body is None:
            return write
        facts, creating = cluster.facts(kind), write.change is Change.CREATED
        if creating:
            guards.require_own_name(kind, body, ownership.namespace)
            ownership.use(kind.resource, name_of(body))
            body = self._styled(body)
        body = guards.confine(kind, facts, body, ownership.labels, ownership.namespaces)
        if not cluster.may_disrupt and facts.pod_at is not None:
            body = guards.park(facts, body, cluster.pod_style.node_selector, creating=creating)
            if creating and cluster.pod_trial.could_run:
                ownership.disrupt("a pod, which this cluster hands to its own scheduler")
        reason = guards.disruption(kind, facts, body, ownership.namespace, creating=creating)
        # On a cluster of our own, only what reaches beyond the namespace has to wait for its turn.
        if reason and not (cluster.handle.throwaway and kind.namespaced and facts.role is Role.UNKNOWN):
            ownership.disrupt(reason)
        if write.strict:
            cluster.check_fields(kind, body)
        return replace(write, body=body)

    def _styled(self, item: Json) -> Json:
        cluster = self.cluster
        makes_our_pods = (
            any(is_ours(pod["spec"]) for pod in pods_in(item)) and (item.get("spec") or {}).get("replicas") != 0
        )
        if makes_our_pods and not cluster.handle.throwaway and (refusal := cluster.pod_trial.refusal):
            raise Interference(f"The cluster refuses the pods that sentences build: {refusal}", POD_ADMISSION)
        return cluster.pod_style.apply(item)

    def _send(self, write: Write) -> Answer:
        kind = write.kind
        self.sent.append(write)
        if kind.resource == NAMESPACES and write.change is Change.CREATED and write.body:
            return self.cluster.platform.make_namespace(self.sender, write.body["metadata"])
        path, query = kind.path(write.namespace, write.name, write.subresource), write.full_query
        answer = self.sender.request(write.method, path, write.body, query, patch_type=STRATEGIC_PATCH)
        if answer.status == 415:  # as for kubectl apply: a kind that a CRD defines takes only a plain merge
            return self.sender.request(write.method, path, write.body, query, patch_type=MERGE_PATCH)
        return answer
