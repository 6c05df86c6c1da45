"""What a run prints as it ends."""

import re
import textwrap
from collections import Counter
from typing import Self

from quotaspec.model.results import RED, Result, Summary, Verdict
from quotaspec.model.text import columns, printable
from quotaspec.reports.matrix import Matrix, Shift

COLOURS: dict[str, str] = {
    **dict.fromkeys(RED, "red"),
    **dict.fromkeys((Verdict.KNOWN_BUG, Verdict.NOT_SHOWN), "yellow"),
    **{Verdict.FIXED: "cyan", Verdict.SKIPPED: "blue", Verdict.PASSED: "green"},
}
_MOST_EXPLAINED = 20


class Heading(str):
    """A line that a terminal shows in colour."""

    colour: str

    def __new__(cls, text: str, like: Verdict) -> Self:
        heading = super().__new__(cls, text)
        heading.colour = COLOURS[like]
        return heading


def show(lines: list[str]) -> None:
    from rich.console import Console

    console = Console()
    for line in lines:
        console.out(printable(line), style=f"bold {line.colour}" if isinstance(line, Heading) else "", highlight=False)


def explanation(result: Result) -> str:
    place = result.file if result.is_of_audit else f"{result.file}:{result.step_line}  {result.step}".rstrip()
    parts = [result.accepted, result.message]
    if result.steps[1:]:
        parts.append("\n  ".join(["The steps so far:", *result.steps]))
    if result.request:
        parts.append("\n  ".join(["The request:", *result.request.splitlines()]))
    body = "\n\n".join(filter(None, [*parts, f"Rerun: {result.rerun}"]))
    return printable(f"{place}\n\n{textwrap.indent(body, '  ')}")


def cause(result: Result) -> str:
    first = result.message.partition("\n")[0]
    return f"{first.removesuffix('.')}. {result.accepted}" if result.accepted else first


def skips(run: Summary) -> list[tuple[str, int]]:
    """Each cause and its count. Scenarios differ in which releases they are for, but that is one cause."""
    causes = map(cause, run.having(Verdict.SKIPPED))
    return Counter(re.sub(r"^needs Kubernetes \S+", "needs another release", each) for each in causes).most_common()


def summary(run: Summary, *, with_failures: bool = True) -> list[str]:
    lines: list[str] = []
    for name, part in run.by_environment().items():
        where = f" on {name}" if len(run.by_environment()) > 1 else ""
        lines += _section(f"skipped{where}:", Verdict.SKIPPED, [f"{count:3}  {text}" for text, count in skips(part)])
        lines += _section(f"inconclusive{where}:", Verdict.INCONCLUSIVE, _inconclusive(part))
        accepted = [each for each in part.having(Verdict.FAILED, Verdict.BROKEN) if each.accepted]
        lines += _section(
            f"accepted{where}:", Verdict.KNOWN_BUG, [f"{_line(each)}. {each.accepted}" for each in accepted]
        )
    for verdict in (Verdict.KNOWN_BUG, Verdict.FIXED):
        in_order = sorted(run.having(verdict), key=lambda each: (each.file, each.line))
        lines += _section(f"{verdict}:", verdict, list(dict.fromkeys(map(_line, in_order))))
    races = [[each.tally_of_tries, each.verdict, _line(each)] for each in run.scenarios if each.tries]
    lines += _section("races:", Verdict.NOT_SHOWN, columns(races).splitlines())
    lines += failures(run, Verdict.BROKEN, *([Verdict.FAILED] if with_failures else []))
    return [*lines, ""] if lines else []


def failures(run: Summary, *verdicts: Verdict) -> list[str]:
    """On a cluster that is unwell most scenarios fail alike, and the problem that explains them must stay in sight."""
    wrong = [each for each in run.having(*verdicts or RED) if each.wrong]
    several, lines = len(run.by_environment()) > 1, []
    for at, result in enumerate(wrong):
        title = f"{result.verdict.upper()}{f' on {result.environment}' if several else ''}: {result.scenario}"
        if at < _MOST_EXPLAINED or not run.problems:
            lines += ["", Heading(title, result.verdict), explanation(result)]
        else:
            lines.append(Heading(f"{title}  ({result.place})", result.verdict))
    for problem in run.problems:
        lines += ["", Heading(f"PROBLEM: {problem}", Verdict.FAILED)]
    return lines


def clusters(run: Summary) -> list[str]:
    parts = run.by_environment()
    rows = [*([name, part.tally()] for name, part in parts.items()), *([name, "down"] for name in run.down)]
    likes = [Verdict.FAILED if part.wrong else Verdict.PASSED for part in parts.values()]
    likes += [Verdict.FAILED] * len(run.down)
    return list(map(Heading, columns(rows).splitlines(), likes))


def upgrades(matrix: Matrix) -> list[str]:
    lines: list[str] = []
    for upgrade in matrix.upgrades:
        rows = [f"{shift:<13} {result.scenario}  ({result.place})" for shift, result in upgrade.notable]
        like = Verdict.KNOWN_BUG if any(shift is Shift.BREAKS for shift, _ in upgrade.notable) else Verdict.FIXED
        lines += _section(f"From {upgrade.before} to {upgrade.after}:", like, [*rows, *filter(None, [upgrade.rest])])
    return lines or ["No outcome changes between these releases."]


def _section(title: str, like: Verdict, rows: list[str]) -> list[str]:
    return ["", Heading(title, like), *(f"  {row}" for row in rows)] if rows else []


def _line(result: Result) -> str:
    return f"{result.place}  {result.scenario}"


def _inconclusive(run: Summary) -> list[str]:
    results, lines = run.having(Verdict.INCONCLUSIVE), []
    for text in dict.fromkeys(map(cause, results)):
        lines += [text, *(f"  {_line(each)}" for each in results if cause(each) == text)]
    if any(result.wrong for result in results):
        lines.append("These could not tell. --accept-policy NAME accepts that for one policy of this cluster.")
    return lines
