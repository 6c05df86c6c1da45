"""The checks of workloads: could each restart, roll out and scale under a policy, in the room that is left?

Prices only ever clear a workload, when there is room for the most that it could take. The rest are played.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from quotaspec.audit import demands
from quotaspec.audit.admissions import Admissions, Rules
from quotaspec.audit.copies import Copy, claims_of
from quotaspec.audit.demands import Demand
from quotaspec.audit.live import Live, Namespace
from quotaspec.audit.policies import CLUSTER_PREFIX, Policy, Quota
from quotaspec.audit.prices import Prices
from quotaspec.audit.results import Finding, Gap, NotChecked
from quotaspec.audit.trials import Bound, Trial, Trials
from quotaspec.audit.usage import charge
from quotaspec.fit.results import Refusal
from quotaspec.model import kinds
from quotaspec.model.answer import amounts_requested, quotas_named, with_amounts
from quotaspec.model.checks import Check
from quotaspec.model.kinds import CLAIMS, PODS
from quotaspec.model.quantity import quantity, written
from quotaspec.scenario import rollouts

_OTHER_WAYS = {
    Check.CANNOT_RESTART: "free that much",
    Check.CANNOT_ROLL_OUT: "let it roll in less room, as with maxUnavailable: 1",
    Check.CANNOT_SCALE: "lower its replicas, or its autoscaler's maxReplicas",
}
_DEPLOYER = "deployer"
_WITH_DEPLOYER = "let it roll in less room: it needs its deployer pod (spec.strategy.resources) and all of any maxSurge"


@dataclass(frozen=True)
class Desk:
    """Whom an audit asks."""

    live: Live
    prices: Prices
    admissions: Admissions
    trials: Trials


@dataclass(frozen=True)
class _Shortage:
    quota: Quota
    key: str
    others: Fraction  # what the rest of the namespace uses
    enough: Fraction

    @property
    def bound(self) -> Bound:
        room = quantity(self.quota.hard[self.key]) - self.others
        return Bound(self.quota.copy_name, self.quota.scope, self.key, room)

    def shown(self, amount: Fraction) -> str:
        return written(amount, self.quota.hard[self.key])


@dataclass
class Room:
    desk: Desk
    namespace: Namespace
    policy: Policy
    neighbours: Mapping[str, "Room"]  # under the same policy, for a quota that spans projects
    _in_use: dict[tuple[str, str], Fraction] = field(default_factory=dict)
    _doubts: list[tuple[str, Demand, Refusal | list[_Shortage]]] = field(default_factory=list)
    _gaps: list[Gap] = field(default_factory=list)

    @cached_property
    def rules(self) -> Rules:
        return Rules.of(self.policy)

    @cached_property
    def _workloads(self) -> list[demands.Workload]:
        return demands.workloads_of(self.namespace)

    @cached_property
    def _demands(self) -> list[tuple[str, Demand]]:
        try:
            self._require_readable()
        except NotChecked as error:
            self._gaps.append(Gap.of(self.namespace.name, error))
            return []
        return [(each.title, demand) for each in self._workloads for demand in each.demands(self.namespace)]

    def new_objects(self) -> set[Copy]:
        made = {copy for _, demand in self._demands for copy in demand.made}
        return made | {claim for each in made if each.resource == PODS for claim in claims_of(each)}

    def charged_objects(self) -> set[Copy]:
        """Those that are to be priced besides what the namespace holds."""
        freed = {claim for _, demand in self._demands for pod in demand.replaced for claim in claims_of(pod.spec)}
        return self.desk.admissions.admitted(self.rules, self.new_objects()) | freed

    def doubts(self) -> list[Trial]:
        """Clear what the prices can. Returns what must be played."""
        refused = set()
        for title, demand in self._demands:
            try:
                if title not in refused and (doubt := self._doubt(demand)):
                    self._doubts.append((title, demand, doubt))
                    refused |= {title} if isinstance(doubt, Refusal) and demand.check is Check.CANNOT_RESTART else set()
            except NotChecked as error:
                self._gaps.append(Gap.of(self.namespace.name, error))
        return [self._trial(demand, doubt) for _, demand, doubt in self._doubts if isinstance(doubt, list)]

    def findings(self) -> Iterator[Finding | Gap]:
        """One that cannot restart has no other finding, since it cannot do the rest either."""
        yield from self._gaps
        cannot_restart = set()
        for title, demand, doubt in self._doubts:
            refusal = doubt if isinstance(doubt, Refusal) else self.desk.trials.refusal(self._trial(demand, doubt))
            if refusal and title not in cannot_restart:
                said, advice = (
                    _lack_of_room(refusal, doubt, demand) if isinstance(doubt, list) else _bad_figures(refusal)
                )
                yield Finding(self.namespace.name, title, demand.check, "", said.replace(CLUSTER_PREFIX, ""), advice)
                cannot_restart |= {title} if demand.check is Check.CANNOT_RESTART else set()

    def _require_readable(self) -> None:
        namespace, unread = self.namespace, self.desk.live.unread
        namespace.require(PODS)
        quotas = self.policy.quotas.values()
        matters = {
            kinds.PRIORITY_CLASSES: any("PriorityClass" in each.scope for each in quotas),
            kinds.STORAGE_CLASSES: any(".storageclass." in key for each in quotas for key in each.hard),
            kinds.RUNTIME_CLASSES: any(each.names_runtime_class for each in namespace.controllers),
        }
        for resource in unread.keys() & {resource for resource, matter in matters.items() if matter}:
            raise unread[resource]

    def _doubt(self, demand: Demand) -> Refusal | list[_Shortage]:
        if any(each.resource == CLAIMS for each in demand.others):
            self.namespace.require(CLAIMS)
        with_each = [demand.pod, *claims_of(demand.pod)] if demand.pod else []
        each_pod: Counter[Copy] = Counter()
        once: Counter[Copy] = Counter()
        for wanted, counter in ((with_each, each_pod), (list(demand.others), once)):
            for copy in wanted:
                admitted = self.desk.admissions.of(self.rules, copy)
                if isinstance(admitted, Refusal):
                    return replace(admitted, object=_DEPLOYER) if copy is demand.deployer else admitted
                counter[admitted] += 1
        old = Counter((pod.held.most, *claims_of(pod.spec)) for pod in demand.replaced)
        quotas = self.policy.quotas.values()
        shortages = (self._shortage(demand, quota, key, each_pod, once, old) for quota in quotas for key in quota.hard)
        return list(filter(None, shortages))

    def _shortage(
        self,
        demand: Demand,
        quota: Quota,
        key: str,
        each_pod: Counter[Copy],
        once: Counter[Copy],
        old: Counter[tuple[Copy, ...]],
    ) -> _Shortage | None:
        try:
            resource = self.desk.live.resource_of(key)
        except NotChecked:  # the API of an add-on is down, and no workload needs it
            return None

        def cost(copies: Counter[Copy]) -> Fraction:
            counted = Counter({each: number for each, number in copies.items() if each.resource == resource})
            return charge(self.desk.prices, counted, quota, key)

        if not resource or all(each.resource != resource for each in (*each_pod, *once)):
            return None
        if not self.desk.prices.counts(resource, quota.scope, key) or not ((new := cost(each_pod)) + cost(once)):
            return None
        freed = [(cost(Counter(parts)), number) for parts, number in old.items()]
        others = self._in_use_everywhere(quota, key, resource) - sum(amount * number for amount, number in freed)
        most = new * demand.replicas
        if demand.pace:
            deployment = {
                "kind": "Deployment",
                "spec": {"replicas": demand.replicas, "strategy": json.loads(demand.pace)},
            }
            most = max([new, *(amount for amount, _ in freed)]) * demand.replicas + new * rollouts.never_dips(
                deployment
            )
        enough = others + most + cost(once)
        return _Shortage(quota, key, others, enough) if enough > quantity(quota.hard[key]) else None

    def _in_use_everywhere(self, quota: Quota, key: str, resource: str) -> Fraction:
        if (quota.title, key) not in self._in_use:
            total = Fraction(0)
            for name, share in (quota.shares or {self.namespace.name: {}}).items():
                if name in self.neighbours and quota.title in self.neighbours[name].policy.quotas:
                    total += self.neighbours[name].in_use(quota, key, resource)
                elif key in share:
                    total += quantity(share[key])
                else:
                    raise NotChecked(f"{quota.title} would also count {key} in projects that are not audited")
            self._in_use[quota.title, key] = total
        return self._in_use[quota.title, key]

    def in_use(self, quota: Quota, key: str, resource: str) -> Fraction:
        self.namespace.require(resource)
        held = self._lasting_pods if resource == PODS else Counter(each.most for each in self.namespace.held[resource])
        return charge(self.desk.prices, held, quota, key)

    @cached_property
    def _lasting_pods(self) -> Counter[Copy]:
        return demands.lasting_pods(self.namespace, self._workloads)

    def _trial(self, demand: Demand, shortages: list[_Shortage]) -> Trial:
        return Trial.of(demand, self.rules.limit_ranges, (each.bound for each in shortages))


def _bad_figures(refusal: Refusal) -> tuple[str, str]:
    if refusal.object == _DEPLOYER:
        return (
            refusal.message,
            "That is its deployer pod. Give it figures that are allowed, in spec.strategy.resources.",
        )
    whose = f"container {', '.join(refusal.containers)}" if refusal.containers else "its containers"
    if quotas_named(refusal.message):
        return refusal.message, "State those figures, or give the namespace a limit range with defaults for them."
    return refusal.message, f"Change the resources of {whose}, or the limit range."


def _lack_of_room(refusal: Refusal, shortages: list[_Shortage], demand: Demand) -> tuple[str, str]:
    """The play had only the room that is left, so the rest of the namespace is put back into the server's figures."""
    message, named = refusal.message, quotas_named(refusal.message)
    short = {each.key: each for each in shortages if each.quota.copy_name in named}
    used = {key: amount for key, amount in amounts_requested(message, "used").items() if key in short}
    if not used:
        return _bad_figures(refusal)
    requested = amounts_requested(message)
    message = with_amounts(message, "requested", {key: short[key].shown(quantity(requested[key])) for key in used})
    message = with_amounts(
        message, "used", {key: short[key].shown(quantity(used[key]) + short[key].others) for key in used}
    )
    message = with_amounts(message, "limited", {key: short[key].quota.hard[key] for key in used})
    raises = ", ".join(f"{each.key} of {each.quota.title} to {each.shown(each.enough)}" for each in shortages)
    other_way = _OTHER_WAYS[demand.check if demand.pod else Check.CANNOT_RESTART]
    return message, f"Raise {raises}; or {_WITH_DEPLOYER if demand.deployer else other_way}."
