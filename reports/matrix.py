"""The table of scenario by cluster, and what changes from one release to the next."""

import enum
import itertools
from collections import Counter
from dataclasses import dataclass, field

from packaging.version import Version

from quotaspec.model.results import Result, Summary, Verdict, worst_last

MARKS = {
    Verdict.PASSED: "ok",
    Verdict.KNOWN_BUG: "bug",
    Verdict.NOT_SHOWN: "unseen",
    Verdict.FIXED: "FIXED",
    Verdict.FAILED: "FAIL",
    Verdict.BROKEN: "BROKE",
    Verdict.INCONCLUSIVE: "UNSURE",
    Verdict.SKIPPED: "-",
}


class Shift(enum.StrEnum):
    BREAKS = "breaks"
    STARTS_BROKEN = "starts broken"
    MENDED = "mended"
    STARTS = "starts"  # to apply
    ENDS = "ends"


@dataclass
class Row:
    first: Result
    results: dict[str, Result] = field(default_factory=dict)  # by environment

    @property
    def verdicts(self) -> set[Verdict]:
        return {result.verdict for result in self.results.values()}

    @property
    def is_plain(self) -> bool:
        return self.verdicts in ({Verdict.PASSED}, {Verdict.SKIPPED})

    def mark(self, environment: str) -> str:
        return MARKS[self.results[environment].verdict] if environment in self.results else "?"


@dataclass
class Upgrade:
    before: str
    after: str
    shifts: list[tuple[Shift, Result]]

    @property
    def notable(self) -> list[tuple[Shift, Result]]:
        return [pair for pair in self.shifts if pair[0] not in (Shift.STARTS, Shift.ENDS)]

    @property
    def rest(self) -> str:
        counts = Counter(shift for shift, _ in self.shifts)
        words = {Shift.STARTS: "start to apply, and pass", Shift.ENDS: "no longer apply"}
        return "; ".join(f"{counts[shift]} scenario(s) {text}" for shift, text in words.items() if counts[shift])


class Matrix:
    def __init__(self, run: Summary) -> None:
        results = [each for each in run.scenarios if not each.is_of_audit]
        firsts = list({each.environment: each for each in results}.values())
        names = list(dict.fromkeys(each.name for each in firsts))
        firsts.sort(key=lambda each: (names.index(each.name), each.fault or "", Version(each.kubernetes)))
        # The releases of one cluster need not each repeat its name.
        shown = len(names[0]) + 1 if len(names) == 1 and firsts[1:] else 0
        self.columns = {each.environment: each.environment[shown:] for each in firsts}
        rows: dict[str, Row] = {}
        for result in worst_last(results):
            rows.setdefault(result.full_name, Row(result)).results[result.environment] = result
        self.rows = sorted(rows.values(), key=_most_telling_first)
        pairs = (pair for pair in itertools.pairwise(firsts) if len({(each.name, each.fault) for each in pair}) == 1)
        upgrades = (self._upgrade(before.environment, after.environment) for before, after in pairs)
        self.upgrades = [upgrade for upgrade in upgrades if upgrade.shifts]

    @property
    def legend(self) -> str:
        used = {row.mark(environment) for row in self.rows for environment in self.columns}
        meanings = {**{mark: verdict.value for verdict, mark in MARKS.items()}, "?": "not run"}
        return ", ".join(f"{mark} = {meaning}" for mark, meaning in meanings.items() if mark in used)

    def _upgrade(self, before: str, after: str) -> Upgrade:
        rows = (row.results for row in self.rows if {before, after} <= row.results.keys())
        shifts = [(shift, row[after]) for row in rows if (shift := _shift(row[before], row[after]))]
        shifts.sort(key=lambda pair: (list(Shift).index(pair[0]), pair[1].file, pair[1].line))
        return Upgrade(self.columns[before], self.columns[after], shifts)


def _most_telling_first(row: Row) -> tuple[bool, bool, str, int]:
    is_wrong = any(result.wrong for result in row.results.values())
    return not is_wrong, len(row.verdicts) == 1, row.first.file, row.first.line


def _shift(before: Result, after: Result) -> Shift | None:
    if before.holds == after.holds:
        return None
    if any(each.holds is None and each.verdict is not Verdict.SKIPPED for each in (before, after)):
        return None  # it applies, but could not tell
    if after.holds is None:
        return Shift.ENDS if before.holds else None
    if after.holds:
        return Shift.STARTS if before.holds is None else Shift.MENDED
    return Shift.BREAKS if before.holds else Shift.STARTS_BROKEN
