"""What a namespace's policy makes of a new pod or claim, while there is room: a dry run on the throwaway cluster."""

import contextlib
import json
from collections.abc import Iterable
from typing import NamedTuple

from quotaspec.audit.copies import Copy, copy_of
from quotaspec.audit.policies import Policy
from quotaspec.audit.results import NotChecked
from quotaspec.audit.stage import Stage
from quotaspec.fit.results import Refusal
from quotaspec.kube.api import DRY_RUN
from quotaspec.model.answer import Answer, Cause, containers_at_fault
from quotaspec.model.errors import Missing
from quotaspec.model.kinds import CLAIMS, LIMIT_RANGES, PODS
from quotaspec.model.quotas import COMPUTE_KEYS, PLENTY


class Rules(NamedTuple):
    """A policy without its amounts of room. Many namespaces have the same."""

    limit_ranges: tuple[str, ...]
    quotas: tuple[tuple[str, str, tuple[str, ...]], ...]  # the name, the scope, and the keys that pods must state

    @classmethod
    def of(cls, policy: Policy) -> "Rules":
        demanding = sorted(
            (each.copy_name, each.scope, tuple(sorted(keys)))
            for each in policy.quotas.values()
            if (keys := each.hard.keys() & COMPUTE_KEYS)
        )
        return cls(tuple(sorted(policy.limit_ranges.values())), tuple(demanding))


class Admissions:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._homes: dict[Rules, str] = {}
        self._known: dict[tuple[Rules, Copy], Copy | Refusal | NotChecked] = {}

    def of(self, rules: Rules, copy: Copy) -> Copy | Refusal:
        """What it would be charged for, with its defaults; or why it would not be made."""
        found = self._known[rules, copy] if copy.resource in (PODS, CLAIMS) else copy
        if isinstance(found, NotChecked):
            raise found
        return found

    def admitted(self, rules: Rules, copies: Iterable[Copy]) -> set[Copy]:
        found = (self._known.get((rules, each), each) for each in copies)
        return {each for each in found if isinstance(each, Copy)}

    def learn(self, questions: Iterable[tuple[Rules, Copy]]) -> None:
        new = [each for each in set(questions) - self._known.keys() if each[1].resource in (PODS, CLAIMS)]
        self._stage.provide_classes(copy for _, copy in new)
        self._set_up(list({rules for rules, _ in new} - self._homes.keys()))
        self._known |= zip(new, self._stage.each("Asking admission", self._ask, new), strict=True)

    def _set_up(self, new: list[Rules]) -> None:
        if not new:
            return
        stage = self._stage
        self._homes |= zip(new, stage.namespaces(len(new)), strict=True)

        def create_ranges(rules: Rules) -> None:
            for number, spec in enumerate(rules.limit_ranges):
                body = {"metadata": {"name": f"range-{number}"}, "spec": json.loads(spec)}
                stage.post(LIMIT_RANGES, self._homes[rules], body).require()

        stage.each("Copying limit ranges", create_ranges, new)
        stage.count(
            [
                (self._homes[rules], name, {**json.loads(scope), "hard": dict.fromkeys(keys, PLENTY)})
                for rules in new
                for name, scope, keys in rules.quotas
            ]
        )
        for probe in stage.cluster.probes:
            with contextlib.suppress(Missing):
                stage.cluster.barrier.enforces(probe)

    def _ask(self, question: tuple[Rules, Copy]) -> Copy | Refusal | NotChecked:
        rules, copy = question
        body = self._stage.manifest(copy)
        answer = self._stage.post(copy.resource, self._homes[rules], body, DRY_RUN)
        if answer.accepted:
            return copy_of(copy.resource, answer.body)
        if answer.cause in (Cause.QUOTA, Cause.LIMIT_RANGE) or self._is_invalid_by_default(answer, copy):
            containers = containers_at_fault(answer.message, body["spec"]) if copy.resource == PODS else ()
            return Refusal("", answer.reason, containers)
        return NotChecked(
            f"Kubernetes {self._stage.cluster.release} cannot hold one of its {copy.resource}: {answer.reason}"
        )

    def _is_invalid_by_default(self, answer: Answer, copy: Copy) -> bool:
        """A default limit may be below a request."""
        if answer.cause is not Cause.INVALID:
            return False
        return self._stage.post(copy.resource, "default", self._stage.manifest(copy), DRY_RUN).accepted
