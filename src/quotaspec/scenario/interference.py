"""Whether one of the cluster's own policies touched a scenario. It excuses only what it touched."""

from collections.abc import Iterator
from dataclasses import dataclass

from quotaspec.kube.waiting import Subject
from quotaspec.model.answer import Bound, Cause, bounds_named, quotas_named
from quotaspec.model.errors import Interference
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import EVENTS, LIMIT_RANGES, PODS, QUOTAS, Role
from quotaspec.model.pods import containers_of, pods_in
from quotaspec.model.quantity import same_quantity
from quotaspec.model.quotas import quota_limits, quota_scopes
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import COUNT_PROBE
from quotaspec.policy.pod_trial import POD_ADMISSION, SIDES
from quotaspec.policy.settling import Change
from quotaspec.scenario.judging import Judge
from quotaspec.scenario.record import Record
from quotaspec.scenario.writing import Writer

Touch = tuple[str, str]  # a policy's name, and what it did
Amount = tuple[str, str]  # a side and a resource, such as requests and cpu
_DEFAULT_FIELDS = {"requests": "defaultRequest", "limits": "default"}


@dataclass
class Inquiry:
    cluster: Cluster
    writer: Writer
    judge: Judge
    record: Record

    def interference(self, *, as_expected: bool) -> Interference | None:
        """A scenario that has no policy of its own and ends as expected is about the cluster's, so it stands."""
        cluster = self.cluster
        if as_expected and not self.writer.enforcement.has_own_policies:
            return None
        if as_expected and cluster.handle.throwaway and not cluster.own_policies:
            return None
        foreign, own = self._policies()
        touches = [*self._pod_admission(as_expected)]
        if foreign:
            touches += [*self._refusals(foreign), *self._presence(foreign)]
        if foreign or not cluster.handle.throwaway:
            touches += self._defaults(foreign, own)
        lines = dict.fromkeys(what for _, what in touches)
        return Interference("\n".join(lines), *dict.fromkeys(name for name, _ in touches)) if touches else None

    def _policies(self) -> tuple[list[Json], list[Json]]:
        """The cluster's, and the scenario's, which may since have been deleted."""
        cluster, ownership = self.cluster, self.writer.ownership
        foreign: list[Json] = []
        own = [each.body for each in self.writer.sent if each.body and cluster.facts(each.kind).is_policy]
        for policy in (each for namespace in ownership.namespaces for each in cluster.policies_in(namespace)):
            name = name_of(policy)
            is_ours = ownership.has_made(cluster.kinds.of(policy), name) or ownership.namespace in name
            if name != COUNT_PROBE:
                (own if is_ours else foreign).append(policy)
        return foreign, own

    def _refusals(self, foreign: list[Json]) -> Iterator[Touch]:
        texts = [answer.message for answer in self.record.refusals]
        if self.writer.settling.moved:  # controllers may have been refused too
            texts += [each.refusal() for each in self.writer.settling.shortfalls()]
            for namespace in self.writer.ownership.namespaces:
                events, _ = Subject(self.cluster.kinds[EVENTS], namespace).read(self.cluster.api)
                texts += [str(event.get("message")) for event in events]
        for policy in foreign:
            is_range = policy["kind"] == "LimitRange"
            for text in texts:
                if (
                    any(_has_bound(policy, each) for each in bounds_named(text))
                    if is_range
                    else name_of(policy) in quotas_named(text)
                ):
                    yield name_of(policy), f"{_title(policy)} refused a request: {text}"
                    break

    def _presence(self, foreign: list[Json]) -> Iterator[Touch]:
        """Its being there changes the number of policies, and takes a name."""
        tried = {(each.kind.kind, name_of(each.body)) for each in self.writer.sent if each.body}
        for policy in foreign:
            resource = {"ResourceQuota": QUOTAS, "LimitRange": LIMIT_RANGES}.get(policy["kind"])
            if resource in self.judge.counted or (policy["kind"], name_of(policy)) in tried:
                yield name_of(policy), f"{_title(policy)} is among the {resource} that the scenario counts or names."

    def _pod_admission(self, as_expected: bool) -> Iterator[Touch]:
        """A webhook or the like, which a dry run shows to refuse the scenario's pod in any project."""
        if as_expected and not any(answer.cause is Cause.POLICY for answer in self.record.refusals):
            return
        for pod in self._pods():
            self.cluster.await_accounts(self.cluster.canary_namespace)
            answer = self.cluster.dry_run_pod(
                self.cluster.canary_namespace, pod["spec"], {"labels": dig(pod, "metadata", "labels")}
            )
            if answer.cause is Cause.POLICY:
                yield POD_ADMISSION, f"The cluster refuses this pod in any project: {answer}"
                return

    def _defaults(self, foreign: list[Json], own: list[Json]) -> Iterator[Touch]:
        """Requests and limits that the scenario's pods were given, where the scenario depends on those."""
        specs = [pod["spec"] for pod in self._pods()]
        if not specs:
            return
        offered = {name_of(policy): amounts for policy in foreign if (amounts := _default_amounts(policy))}
        applied = self.cluster.pod_trial.defaults  # a limit range that is not enforced gives nothing
        if applied is not None and self.cluster.own_policies:
            offered = {name: amounts & applied for name, amounts in offered.items()}
        if applied and not offered:
            offered = {POD_ADMISSION: set(applied)}
        for name, amounts in offered.items():
            given = {amount for spec in specs for amount in amounts if self._matters(amount, spec, own)}
            if given:
                giver = "The cluster" if name == POD_ADMISSION else f'The cluster\'s own LimitRange "{name}"'
                words = ", ".join(sorted(".".join(amount) for amount in given))
                yield name, f"{giver} gives pods a default for {words}, which this scenario depends on."

    def _matters(self, amount: Amount, spec: Json, own: list[Json]) -> bool:
        side, resource = amount
        lacking = [each for each in containers_of(spec) if not {side, "limits"} & _sides_stated(each, resource)]
        if not lacking:
            return False
        keys = {f"{side}.{resource}", *([resource] if side == "requests" else [])}
        best_effort = not any(_sides_stated(each, name) for each in containers_of(spec) for name in ("cpu", "memory"))
        # A request above a default limit is invalid, in words that name no limit range.
        invalid = any("requests" in _sides_stated(each, resource) for each in lacking) and self._was_invalid()
        return (
            invalid
            or self._depends_on_pod_fields()
            or any(keys & quota_limits(policy).keys() or _has_limit_on(policy, resource) for policy in own)
            or (best_effort and any({"BestEffort", "NotBestEffort"} & quota_scopes(policy) for policy in own))
        )

    def _was_invalid(self) -> bool:
        trials = [each.trial() for each in self.writer.settling.shortfalls()] if self.writer.settling.moved else []
        return any(answer and answer.cause is Cause.INVALID for answer in [*self.record.refusals, *trials])

    def _depends_on_pod_fields(self) -> bool:
        resized = any(
            each.change is Change.EDITED and next(pods_in(each.body or {}), None)
            for each in self.writer.sent
            if each.kind.resource == PODS
        )
        return resized or PODS in self.judge.inspected

    def _pods(self) -> list[Json]:
        writes = [each for each in self.writer.sent if each.change is Change.CREATED and each.body]
        writes = [each for each in writes if self.cluster.facts(each.kind).role in (Role.POD, Role.WORKLOAD)]
        scaled = any(each.change is Change.EDITED for each in self.writer.sent)
        return [
            pod
            for each in writes
            if scaled or dig(each.body, "spec", "replicas") != 0
            for pod in pods_in(each.body or {})
        ]


def _title(policy: Json) -> str:
    return f'The cluster\'s own {policy["kind"].removeprefix("Applied")} "{name_of(policy)}"'


def _entries(policy: Json, *types: str) -> list[Json]:
    return [entry for entry in dig(policy, "spec", "limits") or () if entry.get("type") in types]


def _has_bound(limit_range: Json, bound: Bound) -> bool:
    figures = [each for entry in _entries(limit_range, bound.type) for each in (entry.get(bound.field) or {}).items()]
    return any(bound.resource in ("", resource) and same_quantity(amount, bound.amount) for resource, amount in figures)


def _has_limit_on(policy: Json, resource: str) -> bool:
    return any(
        resource in field
        for entry in _entries(policy, "Container", "Pod")
        for field in entry.values()
        if isinstance(field, dict)
    )


def _default_amounts(policy: Json) -> set[Amount]:
    entries = _entries(policy, "Container")
    return {(side, name) for entry in entries for side in SIDES for name in entry.get(_DEFAULT_FIELDS[side]) or ()}


def _sides_stated(container: Json, resource: str) -> set[str]:
    return {side for side in SIDES if resource in (dig(container, "resources", side) or ())}
