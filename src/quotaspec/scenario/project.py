"""A scenario's own corner of the cluster. Steps do everything through it."""

import re
from collections.abc import Callable, Mapping
from typing import Literal

from filelock import FileLock
from packaging.version import Version

from quotaspec.kube.api import MERGE_PATCH, STRATEGIC_PATCH
from quotaspec.kube.discovery import Kind
from quotaspec.kube.waiting import Check, named, wait
from quotaspec.model import labels
from quotaspec.model.answer import Answer
from quotaspec.model.errors import Broken, Mismatch, Missing, Unchecked
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.enforcement import Policies
from quotaspec.policy.workloads import SCALING_KINDS, await_rest
from quotaspec.scenario.guards import confine, disruption, require_own_name
from quotaspec.scenario.record import Record, StepRecord
from quotaspec.session.preflight import own_policies, without_policy

Phase = Literal["given", "when", "then"]
# Left alone, these would keep asking for the pods that they were refused.
_RESTLESS = (*SCALING_KINDS, "DaemonSet", "CronJob")
_POLICIES = ("ResourceQuota", "LimitRange", "ClusterResourceQuota")
_AT_ONCE = {"propagationPolicy": "Background", "gracePeriodSeconds": "0"}


class Project:
    """In a Given step a write must be accepted. In a When step its answer is kept for a Then step to judge."""

    def __init__(self, cluster: Cluster, timeout: float | None = None) -> None:
        self.cluster = cluster
        self.timeout = timeout or cluster.timeout
        self.namespace = cluster.new_name()
        self.current = self.namespace  # where requests go, in a scenario with several projects
        self.namespaces = [self.namespace]
        self.record = Record()
        self.api = cluster.api.recording(self.record.add, self.record.redactor)
        self.actor = self.api  # who sends the When steps
        self.policies = Policies(cluster, self.api, self.namespaces)
        self.aliases: dict[tuple[str, str], str] = {}  # resource and alias: the generated name
        self.made: list[tuple[Kind, str, str]] = []  # kind, namespace, name
        self.phase: Phase = "given"
        self._answer: Answer | None = None
        self._judged = True
        self._named: set[str] = set()  # what the scenario tried to create
        self._unsettled: str | None = None
        self._disruption = FileLock(cluster.folder / "disruption.lock")

    def open(self) -> None:
        self.cluster.make_namespace(self.api, {"name": self.namespace, "labels": self.cluster.owner(self.namespace)})
        self.made.append((self.cluster.kinds["namespaces"], "", self.namespace))

    def close(self, *, keep: bool = False) -> None:
        """Start removing what was made, without waiting. Throwaway clusters keep namespaces, which go slowly."""
        try:
            for kind, namespace, name in reversed(self.made):
                path = kind.path(namespace, name)
                if keep and not kind.namespaced:
                    mark = {"metadata": {"labels": {labels.KEPT: "true"}}}
                    self.cluster.api.request("PATCH", path, mark, repeatable=True)
                elif not keep and self._must_go(kind):
                    self.cluster.api.request("DELETE", path, query=_AT_ONCE, repeatable=True)
        finally:
            self._disruption.release(force=True)

    def begin_step(self, phase: Phase) -> None:
        if phase != "then":
            self._require_judged()
        self.phase = phase
        self.record.steps.append(StepRecord())

    def finish(self) -> None:
        """Nothing passes unchecked."""
        self._require_judged()
        if self._unsettled:
            raise Broken(self._unsettled)

    def own(self, name: str) -> str:
        """The scenario's own version of a cluster-wide name."""
        return name if self.namespace in name else f"{self.namespace}-{name}"

    def note(self, text: str) -> None:
        """Add a line to this step in the report."""
        self.record.steps[-1].notes.append(text)

    def disrupt(self, what: str) -> None:
        """Claim the right to affect the whole cluster. Such scenarios take turns."""
        if not self.cluster.may_disrupt:
            raise Missing(f"needs disruption, for {what}; see --allow-disruption")
        self._disruption.acquire()

    def create(self, item: Json, *, strict: bool = False) -> Answer:
        """Create an object. With strict, a field that the server does not know is an error."""
        kind = self.cluster.kinds.of(item)
        if not kind.namespaced:
            require_own_name(kind, item, self.namespace)
        self._named.add(name_of(item))
        namespace = dig(item, "metadata", "namespace") or self.current
        return self._write("POST", kind, namespace, "", kind.typed(item), {}, strict=strict)

    def dry_run(self, item: Json) -> Answer:
        """Ask what admission would say to an object. The answer is the caller's to judge."""
        kind = self.cluster.kinds.of(item)
        self.policies.before(kind, self.current, item)
        return self.actor.request("POST", kind.path(self.current), kind.typed(item), {"dryRun": "All"})

    def patch(self, kind: str, name: str, patch: Json, subresource: str = "", *, strict: bool = False) -> Answer:
        """Patch as kubectl does: a strategic merge, or a plain merge for a custom kind."""
        found, name = self._own_object(kind, name)
        return self._write("PATCH", found, self.current, name, patch, {}, subresource, strict=strict)

    def post(self, kind: str, name: str, subresource: str, body: Json) -> Answer:
        found, name = self._own_object(kind, name)
        return self._write("POST", found, self.current, name, body, {}, subresource)

    def delete(self, kind: str, name: str) -> Answer:
        found, name = self._own_object(kind, name)
        return self._write("DELETE", found, self.current, name, None, {"propagationPolicy": "Background"})

    def delete_labelled(self, kind: str, selector: str) -> None:
        found = self.cluster.kinds[kind]
        if not found.namespaced:
            raise Broken(f"{found.plural} are cluster-wide: delete the scenario's own by name")
        names = [name_of(item) for item in self.find(kind, {"labelSelector": selector})]
        if not names:
            raise Broken(f'no {found.plural} are labelled "{selector}"')
        if "deletecollection" in found.verbs:
            query = {"labelSelector": selector, "propagationPolicy": "Background"}
            self._write("DELETE", found, self.current, "", None, query)
        else:
            for name in names:
                self.delete(kind, name)

    def get(self, kind: str, name: str) -> Json:
        found = self.cluster.kinds[kind]
        return self.api.get(found.path(self.current, self.real_name(found, name)))

    def wait(self, kind: str, name: str, check: Callable[[Json], str | None], *, hold: float = 0) -> Json:
        """Wait until the object exists and the check has no complaint; or insist on that for `hold` seconds."""
        found = self.cluster.kinds[kind]
        real = self.real_name(found, name)
        absent = f'{found.kind} "{name}" does not exist.'

        def check_one(items: list[Json]) -> str | None:
            item = next((item for item in items if name_of(item) == real), None)
            return check(item) if item else absent

        try:
            items = self.wait_for_all(kind, check_one, named(real) if "watch" in found.verbs else None, hold=hold)
        except Mismatch as error:
            # No controller makes policies, so a name that the scenario never used is a slip, and no known bug.
            if found.kind in _POLICIES and str(error).startswith(absent) and real not in self._named:
                raise Broken(f"{absent} The scenario made none of that name.") from None
            raise
        return next(item for item in items if name_of(item) == real)

    def wait_for_all(
        self, kind: str, check: Check, query: Mapping[str, str] | None = None, *, hold: float = 0
    ) -> list[Json]:
        found = self.cluster.kinds[kind]
        self.policies.furnish(self.current, found.resource)
        self.policies.changed(found.resource)
        return wait(self.api, found.path(self.current), check, hold or self.timeout, query, hold=bool(hold))

    def await_workloads(self) -> None:
        """Wait until the scenario's workloads have made the pods that they can. Call it before counting pods."""
        for kind, namespace, name in self.made:
            if kind.kind in SCALING_KINDS:
                await_rest(self.cluster.api, kind, namespace, name, self.timeout)

    def outcome(self) -> Answer:
        """The answer to the last When step, which now counts as checked."""
        if self._answer is None:
            raise Broken("there is no request to judge: put a When step before this one")
        self._judged = True
        return self._answer

    def conclude(self, answer: Answer) -> None:
        """Deal with the answer to a write as the current step demands."""
        by = re.search(r"(?:exceeded|failed) quota: ([\w.-]+)", answer.message)
        if (
            by
            and by[1] not in self._named
            and (found := [each for each in own_policies(self.cluster) if each[1] == by[1]])
        ):
            raise Missing(without_policy(*found[0]))  # else its refusal could pass for the one that is expected
        meaningful = answer.refused or answer.name_taken or answer.bad_quantity
        meaningful |= answer.denied and self.actor is not self.api
        if self.phase != "when" or not meaningful:
            answer.require()
        if self.phase == "when" and self._judged:  # of several writes in a step, the first refusal stands
            self._answer, self._judged = answer, answer.accepted
        elif self.phase == "given":
            self._answer = None

    def real_name(self, kind: Kind, name: str) -> str:
        made = [each for each_kind, _, each in self.made if each_kind.resource == kind.resource]
        if kind.kind == "AppliedClusterResourceQuota" or (not kind.namespaced and self.own(name) in made):
            return self.own(name)
        return self.aliases.get((kind.resource, name), name)

    def namespace_of(self, project: str) -> str:
        namespace = self.namespace if project == "main" else self.own(project)
        if namespace not in self.namespaces:
            raise Broken(f'the scenario has made no project "{project}"')
        return namespace

    def find(self, kind: str, query: Mapping[str, str] | None = None) -> list[Json]:
        return self.wait_for_all(kind, lambda items: None, query)

    def _own_object(self, kind: str, name: str) -> tuple[Kind, str]:
        found = self.cluster.kinds[kind]
        real = self.real_name(found, name)
        mine = any(each.resource == found.resource and each_name == real for each, _, each_name in self.made)
        if not real or not (found.namespaced or mine):
            raise Broken(f'{found.kind} "{name}" is not this scenario\'s own, so it is left alone')
        return found, real

    def _write(
        self,
        method: str,
        kind: Kind,
        namespace: str,
        name: str,
        body: Json | None,
        query: dict[str, str],
        subresource: str = "",
        strict: bool = False,
    ) -> Answer:
        creating = method == "POST" and not subresource
        if body is not None:
            body = confine(kind, body, self.cluster.owner(self.namespace), self.namespaces)
            if reason := disruption(kind, body, self.namespace, creating=creating):
                self.disrupt(reason)
            if strict and self.cluster.release < Version("1.25"):
                self.cluster.schema.check(kind, body)
        self.policies.before(kind, namespace, body or {})
        answer = (self.actor if self.phase == "when" else self.api).request(
            method,
            kind.path(namespace, name, subresource),
            body,
            {**query, "fieldValidation": "Strict"} if strict else query,
            patch_type=STRATEGIC_PATCH if kind.mergeable else MERGE_PATCH,
        )
        if answer.accepted and creating:
            self.made.append((kind, namespace, name_of(answer.body)))
            self.namespaces += [name_of(answer.body)] if kind.kind == "Namespace" else []
        self.conclude(answer)
        if answer.accepted:
            self._settle(kind, namespace, None if method == "DELETE" or subresource else answer.body)
        return answer

    def _settle(self, kind: Kind, namespace: str, item: Json | None) -> None:
        try:
            self.policies.after(kind, namespace, item)
        except Mismatch as error:
            if self.phase != "when":
                raise
            self._unsettled = str(error)  # this may be the very bug that a Then step is about to show

    def _must_go(self, kind: Kind) -> bool:
        if self.cluster.handle.throwaway:
            return kind.kind in _RESTLESS or (not kind.namespaced and kind.kind != "Namespace")
        # A pod on a node that does not exist would hold up its namespace for all of its grace period.
        return not kind.namespaced or (kind.kind == "Pod" and self._disruption.is_locked)

    def _require_judged(self) -> None:
        if not self._judged:
            raise Unchecked(f'A request was turned down and no "Then the request is ..." looked at it: {self._answer}')
