"""The summary that ends a run."""

import textwrap
from collections import Counter

from quotaspec.model.results import Result, Summary, Verdict
from quotaspec.model.text import columns, printable


def explanation(result: Result) -> str:
    place = result.file if result.is_of_audit else f"{result.file}:{result.step_line}  {result.step}".rstrip()
    return printable(f"{place}\n\n{textwrap.indent(result.message, '  ')}\n\n  Rerun: {result.rerun}")


def cause(result: Result) -> str:
    return " ".join(filter(None, [result.message.partition("\n")[0], result.accepted]))


def summary(run: Summary, *, with_failures: bool = True) -> list[str]:
    lines = []
    if causes := Counter(map(cause, run.having(Verdict.SKIPPED))):
        lines += ["", "skipped:", *(f"  {count:3}  {text}" for text, count in causes.most_common())]
    lines += _inconclusive(run.having(Verdict.INCONCLUSIVE))
    for verdict in (Verdict.KNOWN_BUG, Verdict.FIXED):
        if results := run.having(verdict):
            lines += ["", f"{verdict}:", *(f"  {each.file}:{each.line}  {each.scenario}" for each in results)]
    lines += _races([result for result in run.scenarios if result.tries])
    for result in run.having(Verdict.BROKEN, *([Verdict.FAILED] if with_failures else [])):
        lines += ["", f"{result.verdict.upper()}: {result.scenario}", explanation(result)]
    for problem in run.problems:
        lines += ["", f"PROBLEM: {problem}"]
    return [*lines, ""] if lines else []


def _races(results: list[Result]) -> list[str]:
    rows = [[each.tally_of_tries, each.verdict, f"{each.place}  {each.scenario}"] for each in results]
    return ["", "races:", *textwrap.indent(columns(rows), "  ").splitlines()] if rows else []


def _inconclusive(results: list[Result]) -> list[str]:
    lines = ["", "inconclusive:"] if results else []
    for text in dict.fromkeys(map(cause, results)):
        lines.append(f"  {text}")
        lines += [f"    {each.file}:{each.line}  {each.scenario}" for each in results if cause(each) == text]
    if any(result.wrong for result in results):
        lines.append("  These could not tell. --accept-policy NAME accepts that for one policy of this cluster.")
    return lines
