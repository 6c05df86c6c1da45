"""The summary that ends a run."""

import re
import textwrap
from collections import Counter

from quotaspec.model.results import Result, Summary

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the characters that would steer a terminal, or that XML forbids."""
    return _CONTROL.sub("\ufffd", text)


def explanation(result: Result) -> str:
    place = f"{result.file}:{result.step_line}  {result.step}".rstrip()
    return printable(f"{place}\n\n{textwrap.indent(result.message, '  ')}\n\n  Rerun: {result.rerun}")


def summary(run: Summary, *, with_failures: bool = True) -> list[str]:
    lines = []
    if skipped := Counter(result.message.partition("\n")[0] for result in run.having("skipped")):
        lines += ["", "skipped:", *(f"  {count:3}  {reason}" for reason, count in skipped.items())]
    for verdict in ("known-bug", "fixed"):
        lines += ["", f"{verdict}:"] * bool(run.having(verdict))
        lines += [f"  {result.file}:{result.line}  {result.scenario}" for result in run.having(verdict)]
    for result in run.having("broken", *["failed"] * with_failures):
        lines += ["", f"{result.verdict.upper()}: {result.scenario}", explanation(result)]
    return [*lines, *(f"\n{problem}" for problem in run.problems), *[""] * bool(lines or run.problems)]
