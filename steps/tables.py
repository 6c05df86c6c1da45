"""Reading the tables under steps. Headers may come in any order and case."""

from collections.abc import Iterator
from typing import Annotated

from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json
from quotaspec.model.quantity import quantity
from quotaspec.steps.arguments import read_amounts
from quotaspec.steps.sentences import Reader

Rows = list[list[str]]
LIMIT_COLUMNS = {
    "min": "min",
    "max": "max",
    "default": "default",
    "default request": "defaultRequest",
    "max ratio": "maxLimitRequestRatio",
}
_LIMIT_TYPES = {"pod": "Pod", "container": "Container", "persistentvolumeclaim": "PersistentVolumeClaim"}
# As in the API, and in kubectl describe.
_OTHER_HEADERS = {
    "defaultrequest": "default request",
    "default limit": "default",
    "maxlimitrequestratio": "max ratio",
    "max limit/request ratio": "max ratio",
}


def read_table(
    rows: Rows, keys: tuple[str, ...], values: tuple[str, ...] = (), optional: tuple[str, ...] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line, as header to cell. The key cells tell rows apart; empty optional cells are left out."""
    header = [_OTHER_HEADERS.get(cell.lower(), cell.lower()) for cell in rows[0]]
    required = (*keys, *values)
    if len(set(header)) < len(header) or not {*required} <= {*header} <= {*required, *optional}:
        also = f", and may have {' | '.join(optional)}" if optional else ""
        raise BadInput(f"the header is {' | '.join(rows[0])}, but must have {' | '.join(required)}{also}", 1)
    filled = [(line, row) for line, row in enumerate(rows[1:], 2) if any(row)]
    if not filled:
        raise BadInput("the table has no rows: add one under the header", 1)
    seen = set()
    for line, row in filled:
        cells = {column: cell for column, cell in zip(header, row, strict=True) if cell}
        if empty := [column for column in required if column not in cells]:
            raise BadInput(f'the "{empty[0]}" cell is empty: fill it in', line)
        key = " ".join(cells[column] for column in keys)
        if key in seen:
            raise BadInput(f'"{key}" has two rows: remove one', line)
        seen.add(key)
        yield line, cells


def _figures(cells: dict[str, str], line: int) -> dict[str, str]:
    try:
        for cell in cells.values():
            quantity(cell)
    except BadInput as error:
        raise BadInput(str(error), line) from None
    return cells


def _usage(rows: Rows) -> dict[str, dict[str, str]]:
    table = read_table(rows, ("resource",), ("used",), ("hard",))
    return {resource: _figures(cells, line) for line, cells in table if (resource := cells.pop("resource"))}


def _hard(rows: Rows) -> dict[str, str]:
    table = read_table(rows, ("resource",), ("hard",))
    return {resource: _figures(cells, line)["hard"] for line, cells in table if (resource := cells.pop("resource"))}


def _limits(rows: Rows) -> list[Json]:
    entries: dict[str, Json] = {}
    for line, cells in read_table(rows, ("type", "resource"), optional=tuple(LIMIT_COLUMNS)):
        written, resource = cells.pop("type"), cells.pop("resource")
        kind = written if "/" in written else _LIMIT_TYPES.get(written.lower())
        if not kind:
            raise BadInput(f'"{written}" is not a type of limit: use {", ".join(_LIMIT_TYPES.values())}', line)
        if not cells:
            raise BadInput("the row has no figure: add one, or remove the row", line)
        for column, amount in _figures(cells, line).items():
            entries.setdefault(kind, {"type": kind}).setdefault(LIMIT_COLUMNS[column], {})[resource] = amount
    return list(entries.values())


def _reasons(rows: Rows) -> list[str]:
    return [cells["reason"] for _, cells in read_table(rows, ("reason",))]


def _sizes(rows: Rows) -> dict[str, Json]:
    sizes = {}
    for line, cells in read_table(rows, ("container",), optional=("requests", "limits")):
        name = cells.pop("container")
        try:
            sizes[name] = {side: read_amounts(amounts) for side, amounts in cells.items()}
        except BadInput as error:
            raise BadInput(str(error), line) from None
    return sizes


Usage = Annotated[dict[str, dict[str, str]], Reader(_usage)]
Hard = Annotated[dict[str, str], Reader(_hard)]
Limits = Annotated[list[Json], Reader(_limits)]
Reasons = Annotated[list[str], Reader(_reasons)]
Sizes = Annotated[dict[str, Json], Reader(_sizes)]
