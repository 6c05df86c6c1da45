"""The summary that ends a run."""

import textwrap
from collections import Counter

from quotaspec.model.results import Result, Summary, Verdict
from quotaspec.model.text import printable


def explanation(result: Result) -> str:
    place = f"{result.file}:{result.step_line}  {result.step}".rstrip()
    return printable(f"{place}\n\n{textwrap.indent(result.message, '  ')}\n\n  Rerun: {result.rerun}")


def summary(run: Summary, *, with_failures: bool = True) -> list[str]:
    lines = []
    for verdict in (Verdict.SKIPPED, Verdict.INCONCLUSIVE):
        if causes := Counter(result.message.partition("\n")[0] for result in run.having(verdict)):
            lines += ["", f"{verdict}:", *(f"  {count:3}  {cause}" for cause, count in causes.most_common())]
    if any(result.wrong for result in run.having(Verdict.INCONCLUSIVE)):
        lines.append("  These could not tell. --accept-policy NAME accepts that for one policy of this cluster.")
    for verdict in (Verdict.KNOWN_BUG, Verdict.FIXED):
        if results := run.having(verdict):
            lines += ["", f"{verdict}:", *(f"  {each.file}:{each.line}  {each.scenario}" for each in results)]
    for result in run.having(Verdict.BROKEN, *([Verdict.FAILED] if with_failures else [])):
        lines += ["", f"{result.verdict.upper()}: {result.scenario}", explanation(result)]
    for problem in run.problems:
        lines += ["", f"PROBLEM: {problem}"]
    return [*lines, ""] if lines else []
