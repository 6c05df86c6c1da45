"""What an object is charged: the usage that a real quota shows for its copy, alone in a namespace."""

import json
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from quotaspec.audit.copies import TALLY, Copy, copy_of
from quotaspec.audit.results import NotChecked
from quotaspec.audit.stage import Stage
from quotaspec.model.fields import Json, differences
from quotaspec.model.kinds import QUOTAS
from quotaspec.model.quantity import quantity
from quotaspec.model.quotas import PLENTY
from quotaspec.policy.sentinels import CHARGED_BY_CONTENT

Question = tuple[Copy, str, str]
"""An object, a quota's scope, and one of its keys."""
_HOLD = ["quotaspec.io/hold"]


def nothing(resource: str) -> Copy:
    """To ask whether a key is counted at all."""
    return Copy(resource, "")


class Prices:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._homes: dict[Copy, str] = {}  # each copy's namespace
        self._unmade: dict[Copy, NotChecked] = {}
        self._known: dict[Question, Fraction | None] = {}  # None if the key is not counted
        self._meters = 0

    def of(self, copy: Copy, scope: str, key: str) -> Fraction:
        if copy in self._unmade:
            raise self._unmade[copy]
        if (price := self._known[_plain(copy, scope, key)]) is None:
            raise NotChecked(f"Kubernetes {self._stage.cluster.release} does not count {key}")
        return price

    def counts(self, resource: str, scope: str, key: str) -> bool:
        """Whether a quota with that scope charges anything for the key."""
        price = self._known[_plain(nothing(resource), scope, key)]
        return price is not None and (resource in CHARGED_BY_CONTENT or price > 0)

    def learn(self, questions: Iterable[Question]) -> None:
        keys: dict[tuple[Copy, str], set[str]] = defaultdict(set)
        for copy, scope, key in {_plain(*each) for each in questions} - self._known.keys():
            keys[copy, scope].add(key)
        self._place(list({copy for copy, _ in keys} - self._homes.keys()))
        meters = [
            (self._homes[copy], f"meter-{number}", {**json.loads(scope), "hard": dict.fromkeys(wanted, PLENTY)})
            for number, ((copy, scope), wanted) in enumerate(keys.items(), self._meters)
        ]
        self._meters += len(meters)
        for ((copy, scope), wanted), used in zip(keys.items(), self._stage.count(meters), strict=True):
            self._known |= {(copy, scope, key): quantity(used[key]) if key in used else None for key in wanted}

    def _place(self, copies: list[Copy]) -> None:
        stage = self._stage
        stage.provide_classes(copies)
        self._homes |= zip(copies, stage.namespaces(len(copies)), strict=True)
        real = [each for each in copies if each.text]
        for copy, problem in zip(real, stage.each("Copying", self._create, real), strict=True):
            if problem:
                release = stage.cluster.release
                self._unmade[copy] = NotChecked(
                    f"Kubernetes {release} cannot hold one of its {copy.resource}: {problem}"
                )
        # A new quota is counted once, from caches that lag.
        for resource in {each.resource for each in real if each not in self._unmade}:
            stage.cluster.sentinels.await_recount(QUOTAS, resource, stage.cluster.timeout)

    def _create(self, copy: Copy) -> str | None:
        """Says what went wrong. A copy that lost a field, or gained a default, would be charged something else."""
        cluster, wanted = self._stage.cluster, copy.body
        if not (kind := cluster.kinds.find(copy.resource)):
            return "it serves no such kind"
        body, path = self._stage.manifest(copy), kind.path(self._homes[copy], "copy")
        body["metadata"]["finalizers"] = _HOLD
        answer = self._stage.post(copy.resource, self._homes[copy], body)
        if answer.accepted and "status" in wanted:
            answer = cluster.api.request("PATCH", f"{path}/status", {"status": wanted["status"]})
        if not answer.accepted:
            return answer.reason
        if copy.lapsed:
            cluster.api.request("DELETE", path, query={"gracePeriodSeconds": "0"}).require()
        return _changed_field(wanted, copy_of(copy.resource, answer.body).body)


def _plain(copy: Copy, scope: str, key: str) -> Question:
    """Kinds that are only counted are all charged alike."""
    return (copy, scope, key) if copy.resource in CHARGED_BY_CONTENT else (TALLY, scope, f"count/{TALLY.resource}")


def _changed_field(wanted: Json, stored: Json) -> str | None:
    changes = [] if wanted == stored else differences(wanted, stored) or differences(stored, wanted)
    return f"it changes {changes[0].field}" if changes else None
