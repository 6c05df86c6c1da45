"""What must hold after any operation. No law adds up a pod: where usage matters, a real quota is asked."""

import dataclasses
import enum
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from quotaspec.explore.operations import Action, Operation, as_written
from quotaspec.explore.playground import Move, Playground
from quotaspec.model.answer import Answer, Cause, amounts_requested, bounds_named, quotas_named
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import CLAIMS, LIMIT_RANGES, PODS, QUOTAS
from quotaspec.model.quantity import quantity, same_quantity, written
from quotaspec.model.quotas import quota_limits
from quotaspec.model.text import clauses

_USUAL_LAG = 0.05  # after this it is worth finding out whether the controller has settled


class Law(enum.StrEnum):
    RECOUNT = "recount"
    FREE_REFUSAL = "free-refusal"
    HARMLESS_EDIT = "harmless-edit"
    NARROW_EDIT = "narrow-edit"
    HARD_LIMIT = "hard-limit"
    IN_RANGE = "in-range"
    TRUE_DRY_RUN = "true-dry-run"


WORDING = {
    Law.RECOUNT: "At rest, a quota's usage equals that of a fresh twin",
    Law.FREE_REFUSAL: "A request that fails, or a dry run, leaves usage as it was",
    Law.HARMLESS_EDIT: "An edit that raises no usage is not refused by a quota or a limit range",
    Law.NARROW_EDIT: "An edit changes only the figures that it names",
    Law.HARD_LIMIT: "No accepted request takes the recount above a quota's limit",
    Law.IN_RANGE: "What is admitted is within the limit range",
    Law.TRUE_DRY_RUN: "A dry run answers as the real request does",
}


@dataclass(frozen=True)
class Violation:
    law: Law
    way: str  # tells apart those of one law that are unlikely to have one cause
    seen: str
    moves: tuple[Move, ...] = ()  # the last broke it
    usage: tuple[str, dict[str, str]] | None = None  # a quota, and what it should show
    fields: Json = field(default_factory=dict)  # what the object should have

    @property
    def cause(self) -> str:
        return f"{self.law}/{self.way}"


class Referee:
    """Plays one sequence."""

    def __init__(self, playground: Playground, *, mends: bool = False) -> None:
        """If it mends, a quota that is wrong is edited, which has it recounted. That edit is a move like any other."""
        self._playground, self._mends = playground, mends
        self._wrong: set[str] = set()  # such a quota tells nothing of later moves
        self.moves: list[Move] = []
        self._recounts: dict[str, dict[str, str]] = {}  # each quota's last
        self._over = False

    def play(self, operations: Iterable[Operation]) -> Iterator[Violation]:
        for operation in operations:
            if self._over:
                return
            yield from self._judge(operation)
            for name in sorted(self._wrong) if self._mends else ():
                yield from self._judge(_raising_a_limit(self._playground.stored(QUOTAS, name)))

    def _judge(self, operation: Operation) -> Iterator[Violation]:
        if move := self._playground.send(operation):
            self.moves.append(move)
            self._wrong.intersection_update(self._playground.names(QUOTAS))
            for law in (self._true_dry_run, self._in_range, _narrow_edit, self._usage, self._harmless_edit):
                yield from (dataclasses.replace(each, moves=tuple(self.moves)) for each in law(move))

    def _usage(self, move: Move) -> Iterator[Violation]:
        playground = self._playground
        for name in playground.quotas_counting(move.operation):
            quota, earlier = playground.stored(QUOTAS, name), self._recounts.pop(name, {})
            is_new = move.operation.resource == QUOTAS and move.operation.creates and move.answer.accepted
            is_void = move.operation.dry_run or not move.answer.accepted
            if is_new or (is_void and earlier and earlier.items() <= playground.stored_usage(name).items()):
                self._recounts[name] = playground.usage(name) if is_new else earlier  # no twin could say more
                continue
            right = playground.recount(quota)
            if right and not playground.await_usage(name, right, _USUAL_LAG):
                playground.settle(quota)
                right = playground.recount(quota)
            if not right:
                continue
            self._recounts[name], shown = right, playground.usage(name)
            yield from _hard_limit(move, quota, earlier, right)
            wrong = {key: amount for key, amount in right.items() if not same_quantity(shown.get(key), amount)}
            if not wrong:
                self._wrong.discard(name)
            elif name not in self._wrong:
                self._wrong.add(name)
                yield _wrong_usage(move, name, shown, wrong)

    def _harmless_edit(self, move: Move) -> Iterator[Violation]:
        operation, answer = move.operation, move.answer
        if not operation.is_edit or operation.dry_run or self._wrong:
            return
        if answer.cause is Cause.LIMIT_RANGE:
            named, before = _figures(operation.body), _figures(move.before)
            raises = any(place not in before or quantity(named[place]) > quantity(before[place]) for place in named)
            at_fault = {each.resource for each in bounds_named(answer.message)}
            if not raises and not any(place[-1] in at_fault for place in named):
                yield Violation(Law.HARMLESS_EDIT, f"{_what(operation)}/limit-range", answer.reason)
        elif answer.cause is Cause.QUOTA and self._raises_nothing(move):
            how = "exceeded" if amounts_requested(answer.message) else "must-specify"
            yield Violation(Law.HARMLESS_EDIT, f"{operation.topic}/{how}", answer.reason)

    def _raises_nothing(self, move: Move) -> bool:
        """Found by making the edit with no policy in its way, which ends the sequence."""
        playground = self._playground
        refusing = [name for name in quotas_named(move.answer.message) if name in self._recounts]
        if not refusing:
            return False
        self._over, quota, before = True, playground.stored(QUOTAS, refusing[0]), self._recounts[refusing[0]]
        playground.lift_policies()
        again = playground.send(move.operation)
        playground.settle(quota)
        after = playground.recount(quota)
        accepted = bool(again and again.answer.accepted)
        return (
            accepted
            and after is not None
            and all(quantity(after[key]) <= quantity(before.get(key, 0)) for key in after)
        )

    def _in_range(self, move: Move) -> Iterator[Violation]:
        if not move.answer.accepted or move.operation.resource not in (PODS, CLAIMS) or move.operation.is_status:
            return
        before = {} if move.operation.creates else _figures(move.before)
        changed = {place: amount for place, amount in _figures(move.answer.body).items() if before.get(place) != amount}
        for name in self._playground.names(LIMIT_RANGES):
            for entry in self._playground.stored(LIMIT_RANGES, name)["spec"].get("limits") or ():
                if complaint := next(_out_of_range(entry, changed), None):
                    yield Violation(Law.IN_RANGE, f"{move.operation.topic}/{complaint[0]}", complaint[1])

    def _true_dry_run(self, move: Move) -> Iterator[Violation]:
        rehearsal = self.moves[-2] if len(self.moves) > 1 else move
        is_rehearsal = rehearsal.operation == dataclasses.replace(move.operation, dry_run=True) != move.operation
        if is_rehearsal and _gist(rehearsal.answer) != _gist(move.answer):
            way = f"{move.operation.word}/{_outcome(move.answer)}"
            yield Violation(
                Law.TRUE_DRY_RUN,
                way,
                f"The dry run was {_told(rehearsal.answer)}. The request was {_told(move.answer)}",
            )


def _raising_a_limit(quota: Json) -> Operation:
    key, limit = min(quota_limits(quota).items(), default=("pods", "0"))
    hard = {as_written(key): written(2 * quantity(limit) or quantity(1), limit)}
    return Operation(Action.HARD, QUOTAS, name_of(quota), {"spec": {"hard": hard}})


def _wrong_usage(move: Move, name: str, shown: dict[str, str], right: dict[str, str]) -> Violation:
    key = min(right)
    seen = as_written(f'Quota "{name}" shows {key}={shown.get(key, "nothing")}, and a fresh twin of it {right[key]}')
    expected = (name, {as_written(key): right[key]})
    if move.operation.dry_run or not move.answer.accepted:
        return Violation(
            Law.FREE_REFUSAL, "dry-run" if move.operation.dry_run else _outcome(move.answer), seen, usage=expected
        )
    side = "high" if quantity(shown.get(key, 0)) > quantity(right[key]) else "low"
    way = move.operation.topic if move.operation.is_of_policy else f"{move.operation.topic}/{side}"
    return Violation(Law.RECOUNT, way, seen, usage=expected)


def _hard_limit(move: Move, quota: Json, earlier: dict[str, str], now: dict[str, str]) -> Iterator[Violation]:
    """A status is a report of what has happened, which no quota can undo."""
    operation = move.operation
    if not move.answer.accepted or operation.is_status or operation.is_of_policy or operation.dry_run:
        return
    limits = quota_limits(quota)
    for key in sorted(now.keys() & earlier.keys()):
        if quantity(now[key]) > max(quantity(earlier[key]), quantity(limits[key])):
            seen = (
                f"It was accepted, and took {key} from {earlier[key]} to {now[key]}, where the limit is {limits[key]}"
            )
            yield Violation(Law.HARD_LIMIT, operation.topic, as_written(seen))
            return


def _narrow_edit(move: Move) -> Iterator[Violation]:
    operation = move.operation
    if not (operation.is_edit and move.answer.accepted) or operation.is_status or operation.dry_run:
        return
    # A limit that is named may bring its request with it, as it does in a new pod.
    named = {(place[:-2], place[-1]) for place in _figures(operation.body)}
    before, after = _figures(move.before), _figures(move.answer.body)
    for place in sorted(before.keys() | after.keys()):
        if before.get(place) != after.get(place) and (place[:-2], place[-1]) not in named:
            *owner, side, resource = place
            figures = {"resources": {side: {resource: before.get(place)}}}
            spec = {owner[0]: [{"name": owner[1], **figures}]} if len(owner) == 2 else figures
            old, new = (each.get(place, "nothing") for each in (before, after))
            seen = f"{side}.{resource} of {owner[-1]} went from {old} to {new}"
            yield Violation(Law.NARROW_EDIT, operation.topic, seen, fields={"spec": spec})
            return


def _figures(item: Json) -> dict[tuple[str, ...], str]:
    """Each request and limit of a pod, a claim or a patch, by its place."""
    spec = item.get("spec") or {}
    owners: dict[tuple[str, ...], Json] = {
        ("the claim" if "storage" in str(spec.get("resources")) else "the pod",): spec
    }
    owners |= {
        (field, each["name"]): each for field in ("containers", "initContainers") for each in spec.get(field) or ()
    }
    return {
        (*owner, side, name): amount
        for owner, part in owners.items()
        for side in ("requests", "limits")
        for name, amount in (dig(part, "resources", side) or {}).items()
    }


def _out_of_range(entry: Json, figures: dict[tuple[str, ...], str]) -> Iterator[tuple[str, str]]:
    """Each figure by itself, since a pod's total would take a model."""
    for (owner, *name, side, resource), amount in figures.items():
        level = {"the claim": "PersistentVolumeClaim", "the pod": "Pod"}.get(owner, "Container")
        least, most = (dig(entry, bound, resource) for bound in ("min", "max"))
        subject = f"It was accepted with {side}.{resource}={amount} for {name[0] if name else owner}"
        if level == entry["type"] and least and quantity(amount) < quantity(least):
            yield "min", f"{subject}, where the minimum is {least}"
        if level == entry["type"] and most and quantity(amount) > quantity(most):
            yield "max", f"{subject}, where the maximum is {most}"


def _what(operation: Operation) -> str:
    """A limit range looks at the whole object, whichever part an edit is of."""
    return operation.topic if operation.action is Action.RESIZE else f"{operation.word}-edit"


def _outcome(answer: Answer) -> str:
    return answer.cause.name.lower().replace("_", "-") if answer.cause else "accepted"


def _told(answer: Answer) -> str:
    return "accepted" if answer.accepted else f"turned down with: {answer.reason}"


def _gist(answer: Answer) -> object:
    """Of several quotas that refuse, any one is named. Clauses come in any order."""
    return answer.cause, sorted(clauses(answer.message)) if answer.cause is Cause.LIMIT_RANGE else None
