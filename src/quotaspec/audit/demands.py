"""What each workload would ask of its namespace to restart, to roll out and to scale."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from quotaspec.audit import stage
from quotaspec.audit.copies import CONTAINER_LISTS, Copy
from quotaspec.audit.live import Namespace
from quotaspec.audit.objects import Controller, Pod
from quotaspec.model.checks import Check
from quotaspec.model.fields import Json
from quotaspec.model.kinds import CLAIMS, PODS
from quotaspec.model.pods import containers_of

_DEFAULTED = re.compile(r"(?:set: |; )([^;]+) (request|limit) for (?:init )?container ([\w-]+)")


@dataclass(frozen=True)
class Demand:
    check: Check
    pod: Copy | None = None
    replicas: int = 0
    replaced: tuple[Pod, ...] = ()  # their room comes free
    pace: str = ""  # if they go only as the new ones come
    others: tuple[Copy, ...] = ()  # what must be made besides

    @property
    def deployer(self) -> Copy | None:
        return next((each for each in self.others if each.resource == PODS), None)

    @property
    def made(self) -> tuple[Copy, ...]:
        return (self.pod, *self.others) if self.pod else self.others


@dataclass
class Workload:
    title: str
    top: Controller | None = None  # None for one of a kind that is unknown to us, such as an operator's
    makers: dict[str, Controller] = field(default_factory=dict)  # by uid
    pods: list[Pod] = field(default_factory=list)  # oldest first

    @property
    def active(self) -> list[Pod]:
        return [pod for pod in self.pods if pod.active]

    @property
    def surplus(self) -> list[Pod]:
        """The pods that a rollout under way is about to remove."""
        if not self.top or not self.top.pace or self.top.stalled:
            return []
        return self.active[: max(len(self.active) - self.top.wants, 0)]

    def demands(self, namespace: Namespace) -> Iterator[Demand]:
        """In the order of the checks."""
        top = self.top
        if top and not top.wants:
            return
        staying = tuple(pod for pod in self.active[len(self.surplus) :] if not pod.passing)
        yield from self._to_restart(staying)
        if not top or top.kind in ("Job", "CronJob"):
            return
        new = self._next_pod(top.template)
        if top.pace:
            yield Demand(Check.CANNOT_ROLL_OUT, others=(stage.revision(top.makes),))
            deployer = (top.deployer,) if top.deployer else ()
            if top.first_step and staying:
                yield Demand(Check.CANNOT_ROLL_OUT, new, top.first_step, others=deployer)
            yield Demand(Check.CANNOT_ROLL_OUT, new, top.wants, staying, top.pace, deployer)
        most = max(top.wants, namespace.most_replicas.get(self.title, 0))
        if most > len(staying):
            yield Demand(Check.CANNOT_SCALE, new, most - len(staying), others=_missing_claims(top, most, namespace))

    def _to_restart(self, staying: tuple[Pod, ...]) -> Iterator[Demand]:
        top = self.top
        if top and top.kind == "CronJob":
            yield Demand(Check.CANNOT_RESTART, others=(stage.revision(top.makes),))
        if top and not staying:
            yield Demand(Check.CANNOT_RESTART, self._next_pod(top.template), 1)
        for pod in {(pod.held.most, pod.spec, pod.maker): pod for pod in staying}.values():
            maker = self.makers.get(pod.maker)
            successor = self._next_pod(maker.template) if maker else _undefaulted(pod, {})
            yield Demand(Check.CANNOT_RESTART, successor, 1, (pod,))

    def _next_pod(self, template: Copy) -> Copy:
        """The cluster's webhooks add to a template, and a pod that was made from it shows what."""
        for pod in reversed(self.pods):
            maker = self.makers.get(pod.maker)
            if maker and maker.template == template and maker.revision in ("", *pod.revisions) and not pod.resized:
                return _undefaulted(pod, {each["name"]: each for each in containers_of(template.body["spec"])})
        return template


def workloads_of(namespace: Namespace) -> list[Workload]:
    found: dict[str, Workload] = {}
    titles = {each.uid: each.workload for each in namespace.controllers}
    for controller in namespace.controllers:
        workload = found.setdefault(controller.workload, Workload(controller.workload))
        workload.makers[controller.uid] = controller
        if controller.workload == f"{controller.kind}/{controller.name}":
            workload.top = controller
    for pod in sorted((each for each in namespace.pods if each.workload), key=lambda each: each.created):
        title = titles.get(pod.maker, pod.workload)
        found.setdefault(title, Workload(title)).pods.append(pod)
    return list(found.values())


def lasting_pods(namespace: Namespace, workloads: list[Workload]) -> Counter[Copy]:
    """Room that is about to come free makes a workload wait, and no more."""
    lasting = Counter(pod.held.most for pod in namespace.pods if not pod.passing)
    return lasting - Counter(pod.held.most for each in workloads for pod in each.surplus if not pod.passing)


def _undefaulted(pod: Pod, written: dict[str, Json]) -> Copy:
    """Without what a limit range gave it, which today's may not."""
    if not pod.defaulted:
        return pod.spec
    given: dict[tuple[str, str], list[str]] = defaultdict(list)
    for names, side, container in _DEFAULTED.findall(pod.defaulted):
        given[container, f"{side}s"] += names.split(", ")

    def bare(container: Json) -> Json:
        sides = {
            side: {name: amount for name, amount in amounts.items() if name not in given[container["name"], side]}
            for side, amounts in container["resources"].items()
        }
        return {**container, "resources": {side: amounts for side, amounts in sides.items() if amounts}}

    spec = pod.spec.body["spec"]
    lists = {
        name: [written.get(each["name"]) or bare(each) for each in spec[name]]
        for name in CONTAINER_LISTS
        if name in spec
    }
    return Copy.of(PODS, {"spec": spec | lists})


def _missing_claims(stateful_set: Controller, replicas: int, namespace: Namespace) -> tuple[Copy, ...]:
    present = {each.name for each in namespace.held[CLAIMS]}
    ordinals = range(stateful_set.first_ordinal, stateful_set.first_ordinal + replicas) if stateful_set.claims else ()
    return tuple(claim for at in ordinals for prefix, claim in stateful_set.claims if f"{prefix}{at}" not in present)
