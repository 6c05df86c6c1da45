"""What is wrong on a cluster, and its team knows of and lives with."""

import re
from dataclasses import dataclass

from quotaspec.model.results import Result, Verdict
from quotaspec.model.text import says

ABOUT_A_FINDING = ("check", "namespace", "object", "key", "cluster")
ABOUT_A_SCENARIO = ("verdict", "file", "scenario", "tag", "message", "cluster")
VERDICTS = (Verdict.SKIPPED, Verdict.FAILED, Verdict.BROKEN, Verdict.INCONCLUSIVE)


@dataclass(frozen=True)
class Acceptance:
    reason: str
    patterns: dict[str, str]  # in which * stands for any text

    def covers(self, **facts: str) -> bool:
        return all(name in facts and _fits(facts[name], pattern) for name, pattern in self.patterns.items())

    def covers_result(self, result: Result) -> bool:
        words = self.patterns.get("message", "")
        facts = {"verdict": result.verdict.value, "file": result.file, "scenario": result.scenario}
        is_said = _fits(result.message, f"*{words}*") if "*" in words else says(result.message, words)
        return is_said and any(
            self.covers(cluster=result.name, tag=tag, message=words, **facts) for tag in result.tags or [""]
        )


def _fits(text: str, pattern: str) -> bool:
    """Titles have brackets, which fnmatch would read as a set of letters."""
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text, re.DOTALL))
