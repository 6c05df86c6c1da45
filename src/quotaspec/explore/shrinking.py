"""Cutting a violation down to the operations, and the parts of them, that it needs."""

import copy
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from quotaspec.explore.laws import Violation
from quotaspec.explore.operations import Action, Operation
from quotaspec.explore.sequences import ODD_AMOUNTS
from quotaspec.model.fields import Json, maps_in
from quotaspec.model.kinds import CLAIMS
from quotaspec.model.pods import containers_of

Replay = Callable[[list[Operation]], Violation | None]
"""Plays the operations afresh, and gives the violation if they have one of the same cause."""
# Without these an operation is another, or none.
_ESSENTIAL = {"spec", "status", "metadata", "name", "type", "port", "phase", "reason", "$patch", "storageClassName"}
_ESSENTIAL |= {"scopeName", "operator", "values", "matchExpressions", "podAffinity", "storage", "devices", "hard"}
_PLAIN = {"cpu": ("100m", "2"), **dict.fromkeys(("memory", "storage", "ephemeral-storage"), ("64Mi", "2Gi"))}


def shrink(violation: Violation, replay: Replay) -> Violation:
    """Greedily, until no one cut keeps it."""
    tried: set[str] = set()
    while True:
        for candidate in _smaller([move.operation for move in violation.moves]):
            if repr(candidate) not in tried:
                tried.add(repr(candidate))
                if smaller := replay(candidate):
                    violation = smaller
                    break
        else:
            return violation


def _smaller(operations: list[Operation]) -> Iterator[list[Operation]]:
    """The largest cuts first."""
    last = operations[-1]
    for subject in dict.fromkeys((each.resource, each.name) for each in operations):
        if subject != (last.resource, last.name):
            yield [each for each in operations if (each.resource, each.name) != subject]
    for size in (4, 2, 1):
        for at in range(len(operations) - size):
            yield operations[:at] + operations[at + size :]
    for at, operation in enumerate(operations):
        if operation.action is Action.LIMITS:  # it may as well be made so
            others = [each for each in operations[:at] if each.resource != operation.resource]
            yield [*others, dataclasses.replace(operation, action=Action.CREATE), *operations[at + 1 :]]
        for simpler in _simpler(operation):
            yield [
                _like(each, operation, simpler) if abs(place - at) <= 1 else each
                for place, each in enumerate(operations)
            ]


def _like(neighbour: Operation, old: Operation, new: Operation) -> Operation:
    """A dry run and its request stay alike."""
    is_twin = dataclasses.replace(neighbour, dry_run=old.dry_run) == old
    return dataclasses.replace(new, dry_run=neighbour.dry_run) if is_twin else neighbour


def _simpler(operation: Operation) -> Iterator[Operation]:
    if operation.action is Action.BIND:
        yield dataclasses.replace(operation, action=Action.CREATE)
    for body in _without_one_part(operation.body):
        spec = body.get("spec") or {}
        sizes = [each.get("resources") for each in containers_of(spec)] if operation.action is Action.RESIZE else []
        sizes += [spec.get("resources")] if operation.creates and operation.resource == CLAIMS else []
        if all(sizes) and all(len(entry) > 1 for entry in spec.get("limits", ())):
            yield dataclasses.replace(operation, body=body)
    for body in _with_a_plainer_amount(operation.body):
        yield dataclasses.replace(operation, body=body)


def _with_a_plainer_amount(body: Json) -> Iterator[Json]:
    for at, part in enumerate(maps_in(body)):
        for name, amount in part.items():
            for plain in _PLAIN.get(name, ()) if amount in ODD_AMOUNTS else ():
                plainer = copy.deepcopy(body)
                list(maps_in(plainer))[at][name] = plain
                yield plainer


def _without_one_part(value: Any) -> Iterator[Any]:
    """Nothing is left empty, but for a container's resources."""
    if not isinstance(value, dict | list):
        return
    places = list(value) if isinstance(value, dict) else list(range(len(value)))
    for place in places if len(places) > 1 else ():
        is_first_container = isinstance(value[place], dict) and value[place].get("name") == "app"
        if place not in _ESSENTIAL and place != "containers" and not is_first_container:
            smaller = copy.copy(value)
            del smaller[place]
            yield smaller
    for place in (each for each in places if each != "affinity"):
        for child in _without_one_part(value[place]):
            smaller = copy.copy(value)
            smaller[place] = child
            yield smaller
