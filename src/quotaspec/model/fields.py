"""Comparing an object with a subset of its fields."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from quotaspec.model.pairing import pair_up
from quotaspec.model.quantity import QUANTITY_MAPS, same_quantity

Json = dict[str, Any]


class Difference(NamedTuple):
    field: str
    expected: str
    seen: str


def dig(value: Any, *keys: str) -> Any:
    """A nested field, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def name_of(item: Json) -> str:
    return str(dig(item, "metadata", "name") or "")


def selects(selector: Json, item: Json) -> bool:
    """Whether a label selector, or a plain map of labels, matches an object."""
    labels = dig(item, "metadata", "labels") or {}
    if not selector.keys() & {"matchLabels", "matchExpressions"}:
        return selector.items() <= labels.items()

    def holds(term: Json) -> bool:
        found = labels.get(term["key"]) in term["values"] if term.get("values") else term["key"] in labels
        return found == (term["operator"] in ("In", "Exists"))

    terms = selector.get("matchExpressions") or ()
    return (selector.get("matchLabels") or {}).items() <= labels.items() and all(map(holds, terms))


def map_at(parent: Json, *keys: str) -> Json:
    """A nested map, which is made if it is not there."""
    for key in keys:
        if not isinstance(parent.get(key), dict):
            parent[key] = {}
        parent = parent[key]
    return parent


def maps_in(value: Any) -> Iterator[Json]:
    """Every map in a document, at any depth."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from maps_in(child)


def absences(expected: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The path of each field that is expected to be absent or empty."""
    if expected is None or expected in ([], {}):
        yield path
    elif isinstance(expected, dict):
        for key, child in expected.items():
            yield from absences(child, (*path, key))
    elif isinstance(expected, list):
        for child in expected:
            yield from absences(child, path)


def differences(expected: Any, seen: Any, path: tuple[str, ...] = ()) -> list[Difference]:
    """Every expected field that differs. List items match in any order; null means absent; {} and [] mean empty."""
    if expected and isinstance(expected, dict) and isinstance(seen, dict | None):
        return [found for key, value in expected.items() for found in differences(value, dig(seen, key), (*path, key))]
    if expected and isinstance(expected, list) and isinstance(seen, list) and seen:
        return _list_differences(expected, seen, path)
    if _same(expected, seen, path):
        return []
    return [Difference(".".join(path).replace(".[", "["), _show(expected), _show(seen))]


def _list_differences(expected: list[Any], seen: list[Any], path: tuple[str, ...]) -> list[Difference]:
    gaps = [[differences(want, item, (*path, f"[{at}]")) for at, item in enumerate(seen)] for want in expected]
    taken = pair_up([[not gap for gap in row] for row in gaps])
    unplaced = [want for want in range(len(expected)) if want not in taken.values()]
    found: list[Difference] = []
    for want in unplaced:
        free = [gap for at, gap in enumerate(gaps[want]) if at not in taken]
        none_left = [Difference(".".join(path), _show(expected[want]), "(no such item)")]
        nearest = min(free or [none_left], key=len)
        found += nearest
    return found


def _same(expected: Any, seen: Any, path: tuple[str, ...]) -> bool:
    if seen is None and expected in ([], {}):  # the server leaves an empty list or map out
        return True
    if len(path) > 1 and path[-2] in QUANTITY_MAPS and same_quantity(expected, seen):
        return True
    if isinstance(seen, str) and isinstance(expected, int | float):  # YAML reads an unquoted True or 5 as no text
        return seen.lower() == str(expected).lower()
    return bool(expected == seen) and isinstance(expected, bool) == isinstance(seen, bool)


def _show(value: Any) -> str:
    if value is None:
        return "(absent)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
