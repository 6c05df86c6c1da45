"""Wrong versions of a Then step, for mutants.py."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from quotaspec.model.fields import Json, dig
from quotaspec.model.quantity import same_quantity
from quotaspec.model.quotas import quota_usage


@dataclass(frozen=True)
class Step:
    phase: str
    text: str
    table: tuple[tuple[str, ...], ...] = ()
    yaml: str | None = None

    @property
    def lines(self) -> list[str]:
        rows = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in self.table]
        under = rows if self.yaml is None else ['"""', *self.yaml.splitlines(), '"""']
        return [f"{self.phase.title()} {self.text}", *(f"  {line}" for line in under)]

    def with_cell(self, row: int, column: int, cell: str) -> "Step":
        changed = (*self.table[row][:column], cell, *self.table[row][column + 1 :])
        return replace(self, table=(*self.table[:row], changed, *self.table[row + 1 :]))


Mutations = Iterator[tuple[str, Step]]  # each with its kind

_FIGURE = re.compile(r"(?<![\w.-])[0-9]+(?=(?:\.[0-9]+)?(?:[mkMGTPE]i?)?(?![\w-]))")
_WORD = re.compile(r"(?<!\$\{)\b\w+")
_TEXT = re.compile(r'(?:with|words|warning|containing|prints|gives) "(.*)"$')
_REASON = re.compile(r'Warning event "(\w+)"')
_AMOUNTS = re.compile(r'(?:" has used|" peaked at|" has(?= requests| limits)|admitted is|^it needs) (.*)')
_OBJECT = re.compile(r'([\w. -]+) "([^"]+)" (has:|does not exist|has used|shows:|keeps showing|has (?=req|lim|no res))')
_COUNT = re.compile(r"the project holds ([0-9]+) (.+)")
_SHARE = re.compile(r"(all|none|(at most |at least )?([0-9]+)) of the requests are .*")
_COMPARISON = re.compile(r'quotas? "([^"]+)" (?:has used just what exists|and "[^"]+" show the same usage)')
_OPPOSITES = (
    (r'(quota "[^"]+") was never exceeded', r"\1 was exceeded"),
    (r'(quota "[^"]+") was exceeded', r"\1 was never exceeded"),
    (r"the request is accepted.*", "the request is refused"),
    (r"the request (is refused|fails|is denied).*", "the request is accepted"),
    (r"the request (fails|is denied).*", "the request is refused"),
    (r"it (fits.*|is slowed)", 'it is stuck with "quota"'),
    (r"it fits", "it is slowed"),
    (r"it is slowed", "it fits"),
    (r"it is stuck .*", "it fits, or is only slowed"),
    (r"(the rollout of .*) finishes", r'\1 is stuck with "quota"'),
    (r"(the rollout of .*) is stuck with .*", r"\1 finishes"),
    (r"the command prints (.*)", r"the command fails with \1"),
    (r"the command fails with (.*)", r"the command prints \1"),
    (r'(quota "[^"]+") limits "([^"]+)" but does not count it', r"\1 has used \2=0"),
    (r'(quota "[^"]+") has used ([^=]+)=.*', r'\1 limits "\2" but does not count it'),
    (r'the project sees (cluster quota "[^"]+") showing:', r"the project does not see \1"),
)


def written_mutations(step: Step) -> Mutations:
    """Those that can be told from the step alone."""
    for pattern, opposite in _OPPOSITES:
        if match := re.fullmatch(pattern, step.text):
            yield "outcome swapped", Step(step.phase, match.expand(opposite))
    yield from _wrong_sentences(step)
    if step.table:
        yield from _wrong_reasons(step) if step.table[0] == ("reason",) else _wrong_cells(step)
    if step.yaml is not None:
        for kind, fields in _wrong_fields(yaml.safe_load(step.yaml)):
            yield kind, replace(step, yaml=yaml.safe_dump(fields))


def _wrong_sentences(step: Step) -> Mutations:
    for pattern, mutate in ((_TEXT, _wrong_texts), (_REASON, _wrong_texts), (_AMOUNTS, _wrong_amounts)):
        if match := pattern.search(step.text):
            for kind, wrong in mutate(match[1]):
                yield kind, replace(step, text=_put(step.text, match, wrong, 1))
    if match := _COUNT.fullmatch(step.text):
        for wrong in _neighbours(match[1]):
            yield "figure in a count", replace(step, text=_put(step.text, match, wrong, 1))
    if match := _SHARE.fullmatch(step.text):
        for wrong in _other_shares(*match.groups()):
            yield "share of a burst", replace(step, text=_put(step.text, match, wrong, 1))


def _other_shares(share: str, bound: str | None, figure: str | None) -> list[str]:
    """Those that cannot hold where this one does."""
    if figure is None:
        return ["none"] if share == "all" else ["all", "at least 1"]
    if bound:
        return [f"at least {int(figure) + 1}" if bound == "at most " else f"at most {int(figure) - 1}"]
    return _neighbours(figure)


def spoiling_steps(earlier: tuple[Step, ...], step: Step) -> Mutations:
    """A comparison has no figure to make wrong. A step that goes before it makes the cluster wrong instead."""
    if match := _COMPARISON.fullmatch(step.text):
        made = (re.search(rf'a quota "{re.escape(match[1])}" of ([^=]+)=', each.text) for each in earlier)
        for key in (each[1] for each in made if each):
            patch = yaml.safe_dump({"used": {key: "7777"}})
            yield "usage spoilt", Step("when", f'I patch the status of quota "{match[1]}" with:', yaml=patch)


def _put(text: str, match: re.Match[str], new: str, group: int = 0) -> str:
    return text[: match.start(group)] + new + text[match.end(group) :]


def _neighbours(figure: str) -> list[str]:
    """One less is a figure that a rising count passes by, and one more is one that a falling count does."""
    return [str(number) for number in (int(figure) + 1, int(figure) - 1) if number >= 0]


def _wrong_figures(text: str, wrong: Callable[[str], list[str]] = _neighbours) -> Iterator[str]:
    return (_put(text, match, each) for match in _FIGURE.finditer(text) for each in wrong(match[0]))


def _wrong_amounts(text: str) -> Iterator[tuple[str, str]]:
    return (("figure in an amount list", wrong) for wrong in _wrong_figures(text))


def _wrong_texts(text: str) -> Iterator[tuple[str, str]]:
    # A refusal quotes several figures for one key, so the next number up may well be in it too.
    for wrong in _wrong_figures(text, lambda figure: [f"{figure}7" if int(figure) else "77"]):
        yield "figure in a text", wrong
    words = list(_WORD.finditer(text))
    first, middle, last = words[0], words[len(words) // 2], words[-1]
    if len(first[0]) > 1:
        yield "word cut at its left end", _put(text, first, first[0][1:])
    if dotted := re.match(r"\w+[./](?=[\w./]+=)", text):  # limits.memory=1Gi becomes memory=1Gi
        yield "word cut at its left end", text[dotted.end() :]
    if len(last[0]) > 1:
        yield "word cut at its right end", _put(text, last, last[0][:-1])
    yield "word swapped", _put(text, middle, "other")


def _wrong_reasons(step: Step) -> Mutations:
    for row, (reason,) in enumerate(step.table[1:], 1):
        for kind, wrong in _wrong_texts(reason):
            yield kind, step.with_cell(row, 0, wrong)
        if len(step.table) > 2:
            yield "reason dropped", replace(step, table=step.table[:row] + step.table[row + 1 :])


def _wrong_cells(step: Step) -> Mutations:
    for row, cells in enumerate(step.table[1:], 1):
        for column, cell in enumerate(cells):
            for wrong in _wrong_figures(cell):
                yield "figure in a table", step.with_cell(row, column, wrong)


def _wrong_fields(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from ((kind, {**value, key: wrong}) for kind, wrong in _wrong_fields(child))
    elif isinstance(value, list):
        for at, child in enumerate(value):
            yield from ((kind, [*value[:at], wrong, *value[at + 1 :]]) for kind, wrong in _wrong_fields(child))
    elif isinstance(value, bool):
        yield "outcome swapped", not value
    elif value is None:
        yield "figure in a YAML field", 1
    elif _FIGURE.match(str(value)):
        yield from (("figure in a YAML field", type(value)(wrong)) for wrong in _wrong_figures(str(value)))
    else:
        yield from _wrong_texts(str(value))


def subject_of(step: Step) -> tuple[str, str] | None:
    """The kind and name of the object whose state a step is about. A count has no name."""
    if match := _COUNT.fullmatch(step.text):
        return match[2], ""
    match = _OBJECT.match(step.text)
    return (match[1], match[2]) if match else None


def as_it_was(step: Step, items: list[Json]) -> Step | None:
    """The step as it would have been true of these objects, if it would have been another."""
    if match := _COUNT.fullmatch(step.text):
        earlier = replace(step, text=_put(step.text, match, str(len(items)), 1))
    elif not (match := _OBJECT.match(step.text)):
        return None
    elif not items:
        earlier = Step(step.phase, f'{match[1]} "{match[2]}" does not exist')
    elif match[3] == "does not exist":
        earlier = Step(step.phase, f'{match[1]} "{match[2]}" has:', yaml="metadata: {deletionTimestamp: null}")
    elif step.yaml is not None:
        expected = yaml.safe_load(step.yaml)
        fields = _fields_as_they_were(expected, items[0])
        earlier = step if fields == expected else replace(step, yaml=yaml.safe_dump(fields))
    elif match[1] == "pod":
        earlier = _resources_as_they_were(step, items[0]["spec"]["containers"][0].get("resources") or {})
    else:
        earlier = _usage_as_it_was(step, quota_usage(items[0])) if match[1].endswith("quota") else step
    return None if earlier == step else earlier


def _figure_as_it_was(expected: Any, seen: Any) -> Any:
    return expected if str(expected) == str(seen) or same_quantity(expected, seen) else seen


def _amounts_as_they_were(text: str, seen: Json) -> str:
    def earlier(pair: re.Match[str]) -> str:
        return f"{pair[1]}={_figure_as_it_was(pair[2], seen.get(pair[1], pair[2]))}"

    return re.sub(r"([^\s=,]+)=([^\s,]+)", earlier, text)


def _usage_as_it_was(step: Step, used: Json) -> Step:
    for row, cells in enumerate(step.table[1:], 1):
        key, column = cells[step.table[0].index("resource")], step.table[0].index("used")
        step = step.with_cell(row, column, _figure_as_it_was(cells[column], used.get(key, cells[column])))
    return replace(step, text=_amounts_as_they_were(step.text, used))


def _resources_as_they_were(step: Step, resources: Json) -> Step:
    def earlier(side: re.Match[str]) -> str:
        return _amounts_as_they_were(side[0], resources.get(side[1]) or {})

    return replace(step, text=re.sub(r"(requests|limits) .*?(?= and |$)", earlier, step.text))


def _fields_as_they_were(expected: Any, seen: Any) -> Any:
    if expected and isinstance(expected, dict):
        return {key: _fields_as_they_were(child, dig(seen, key)) for key, child in expected.items()}
    if isinstance(expected, list | dict):  # a list need only contain its items, so an earlier one may still be true
        return expected if seen or not expected else None
    return _figure_as_it_was(expected, seen)
