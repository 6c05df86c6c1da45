"""Verdicts, and the summary of a run."""

import enum
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from quotaspec.model.fields import Json


class Verdict(enum.StrEnum):
    """From worst to best."""

    FAILED = "failed"
    BROKEN = "broken"
    INCONCLUSIVE = "inconclusive"
    KNOWN_BUG = "known-bug"
    NOT_SHOWN = "not-shown"  # a race that is a known bug here, in tries that all went well
    FIXED = "fixed"
    SKIPPED = "skipped"
    PASSED = "passed"


class Phase(enum.StrEnum):
    GIVEN = "given"
    WHEN = "when"
    THEN = "then"


class Provider(enum.StrEnum):
    """Where a cluster comes from."""

    LOCAL = "local"
    K3S = "k3s"
    EXISTING = "existing"


class Exit(enum.IntEnum):
    WELL = 0
    WRONG = 1
    BAD_USAGE = 2
    NO_CLUSTER = 3
    INTERRUPTED = 130


AUDIT, PROPOSAL = "audit", "audit-of-policy"  # the results of audits are filed under these, by namespace
RED = (Verdict.FAILED, Verdict.BROKEN, Verdict.INCONCLUSIVE)
STOPPED = (*RED, Verdict.KNOWN_BUG)  # with a cause to look into


@dataclass(frozen=True)
class Result:
    file: str
    line: int
    scenario: str
    tags: list[str]
    name: str  # the cluster's, which stays through its upgrades
    cluster: Provider
    kubernetes: str
    fault: str | None
    verdict: Verdict
    step: str  # where it stopped, if it did
    step_line: int
    phase: str  # of that step; empty if there is none
    message: str
    seconds: float
    rerun: str
    accepted: str = ""  # why this verdict is no cause for alarm on this cluster
    tries: int = 0  # that were made, if the scenario is a race
    wrong_tries: int = 0
    steps: list[str] = field(default_factory=list)  # up to the one where it stopped
    request: str = ""  # the one that this step judged

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        typed = {"cluster": Provider(stored["cluster"]), "verdict": Verdict(stored["verdict"])}
        return cls(**{"name": stored["cluster"], **stored, **typed})  # format 1 has no names

    def to_json(self) -> Json:
        return {**vars(self), "cluster": self.cluster.value, "verdict": self.verdict.value}

    @property
    def full_name(self) -> str:
        return f"{self.file}: {self.scenario}"

    @property
    def is_of_audit(self) -> bool:
        return not self.line

    @property
    def place(self) -> str:
        return self.file if self.is_of_audit else f"{self.file}:{self.line}"

    @property
    def environment(self) -> str:
        return " ".join(filter(None, [self.name, self.kubernetes, self.fault]))

    @property
    def tally_of_tries(self) -> str:
        return f"{self.wrong_tries} of {self.tries} {'try' if self.tries == 1 else 'tries'} went wrong"

    @property
    def wrong(self) -> bool:
        return self.verdict in RED and not self.accepted

    @property
    def failed_at_then(self) -> bool:
        return self.verdict in (Verdict.FAILED, Verdict.KNOWN_BUG) and self.phase == Phase.THEN

    @property
    def holds(self) -> bool | None:
        """What the cluster did, whatever the tags expect. None if the scenario could not tell."""
        return True if self.verdict in (Verdict.PASSED, Verdict.FIXED) else False if self.failed_at_then else None


@dataclass
class Summary:
    scenarios: list[Result] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what is wrong with the cluster or the run as a whole
    runs: list[str] = field(default_factory=list)
    down: list[str] = field(default_factory=list)  # the clusters that could not be used; each has a problem too

    def add(self, other: "Summary") -> None:
        self.scenarios += other.scenarios
        self.problems += other.problems
        self.runs += other.runs
        self.down += other.down

    def by_environment(self) -> dict[str, "Summary"]:
        parts: dict[str, Summary] = {}
        for result in self.scenarios:
            parts.setdefault(result.environment, Summary()).scenarios.append(result)
        return parts

    def counts(self) -> dict[str, int]:
        counted = Counter(result.verdict for result in self.scenarios)
        return {verdict.value: counted[verdict] for verdict in Verdict if counted[verdict]}

    def tally(self) -> str:
        parts = [f"{count} {verdict}" for verdict, count in self.counts().items()] or ["nothing ran"]
        return ", ".join([f"{len(self.problems)} problem(s)", *parts] if self.problems else parts)

    def having(self, *verdicts: str) -> list[Result]:
        return [result for result in self.scenarios if result.verdict in verdicts]

    @property
    def wrong(self) -> list[Result]:
        return [result for result in self.scenarios if result.wrong]

    def exit_status(self, fail_on: Iterable[str] = ()) -> Exit:
        if self.problems or self.wrong or any(not each.accepted for each in self.having(*fail_on)):
            return Exit.WRONG
        told = len(self.scenarios) - len(self.having(Verdict.SKIPPED, Verdict.INCONCLUSIVE, Verdict.BROKEN))
        return Exit.WELL if told else Exit.BAD_USAGE


def worst_last(results: Iterable[Result]) -> list[Result]:
    """So that, of a scenario's repeats, the worst is the one that stays."""
    order = list(Verdict)
    return sorted(results, key=lambda each: (each.wrong, -order.index(each.verdict)))
