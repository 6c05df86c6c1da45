"""One table of scenario by release, which leads with what changes."""

import itertools
from dataclasses import dataclass, field

from quotaspec.model.results import Result, Summary, Verdict
from quotaspec.model.text import columns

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
LEGEND = ", ".join(f"{mark} = {verdict}" for verdict, mark in MARKS.items())


@dataclass
class Row:
    file: str
    scenario: str
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def varies(self) -> bool:
        return len({result.verdict for result in self.results.values()}) > 1

    def mark(self, release: str) -> str:
        return MARKS[self.results[release].verdict] if release in self.results else "?"


@dataclass
class Change:
    before: str
    after: str
    rows: list[tuple[str, Row]]  # each with the word for what happens to it


class Matrix:
    def __init__(self, runs: dict[str, Summary]) -> None:
        """The runs are keyed by release, oldest first."""
        self.releases = list(runs)
        self.problems = [f"{release}: {problem}" for release, run in runs.items() for problem in run.problems]
        rows: dict[str, Row] = {}
        for release, run in runs.items():
            for result in sorted(run.scenarios, key=lambda result: (result.file, result.line)):
                rows.setdefault(result.full_name, Row(result.file, result.scenario)).results[release] = result
        self.rows = sorted(rows.values(), key=lambda row: row.file)
        self.varying = [row for row in self.rows if row.varies]
        self.steady = [row for row in self.rows if not row.varies]
        ran = [release for release, run in runs.items() if run.scenarios]
        changes = (self._change(before, after) for before, after in itertools.pairwise(ran))
        self.changes = [change for change in changes if change.rows]

    def text(self) -> str:
        lines = []
        for change in self.changes:
            lines += [f"From {change.before} to {change.after}:"]
            lines += [f"  {word:<13} {row.scenario}  ({row.file})" for word, row in change.rows]
        table = [[*self.releases, ""]]
        table += [[*map(row.mark, self.releases), f"{row.file}: {row.scenario}"] for row in self.varying + self.steady]
        lines = lines or ["No outcome changes between these releases."]
        return "\n".join([*lines, "", columns(table, gap=" "), "", LEGEND, *self.problems])

    def _change(self, before: str, after: str) -> Change:
        found = [(_word(row.results.get(before), row.results.get(after)), row) for row in self.rows]
        return Change(before, after, sorted([(word, row) for word, row in found if word], key=lambda pair: pair[0]))


def _word(before: Result | None, after: Result | None) -> str:
    if not before or not after or before.holds == after.holds:
        return ""
    if any(each.holds is None and each.verdict is not Verdict.SKIPPED for each in (before, after)):
        return ""  # it applies, but could not tell
    if after.holds is None:
        return "ends" if before.holds else ""
    if after.holds:
        return "starts" if before.holds is None else "mended"
    return "breaks" if before.holds else "starts broken"
