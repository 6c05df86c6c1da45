"""Verdicts, and summary.json, which stores them."""

import dataclasses
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from quotaspec.model.errors import BadInput

FORMAT = 1
Verdict = Literal["failed", "broken", "known-bug", "fixed", "skipped", "passed"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
WRONG = ("failed", "broken")
STOPPED = (*WRONG, "known-bug")  # at a step, with a cause to look into


@dataclass(frozen=True)
class Result:
    file: str
    line: int
    scenario: str
    tags: list[str]
    cluster: str
    kubernetes: str
    fault: str | None
    verdict: Verdict
    step: str  # where it stopped, if it did
    step_line: int
    phase: str  # given, when or then
    message: str
    seconds: float
    rerun: str

    @property
    def name(self) -> str:
        return f"{self.file}: {self.scenario}"

    @property
    def environment(self) -> str:
        return " ".join(filter(None, [self.cluster, self.kubernetes, self.fault]))

    @property
    def failed_at_then(self) -> bool:
        return self.verdict in ("failed", "known-bug") and self.phase == "then"

    @property
    def holds(self) -> bool | None:
        """What the cluster did, whatever the tags expect. None if the scenario could not tell."""
        return True if self.verdict in ("passed", "fixed") else False if self.failed_at_then else None


@dataclass
class Summary:
    scenarios: list[Result] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what kept scenarios from getting a verdict
    runs: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "Summary":
        path = folder / "summary.json"
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            if stored["format"] > FORMAT:
                raise BadInput(f"{path} is from a newer quotaspec: upgrade this one")
            return cls([Result(**each) for each in stored["scenarios"]], stored["problems"], stored["runs"])
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}. Name the --out folder of a run.") from None
        except (ValueError, KeyError, TypeError):
            raise BadInput(f"{path} is damaged, or was not written by quotaspec") from None

    def dumps(self) -> str:
        stored = {"format": FORMAT, "counts": self.counts(), **dataclasses.asdict(self)}
        return json.dumps(stored, indent=1, ensure_ascii=False) + "\n"

    def add(self, other: "Summary") -> None:
        self.scenarios += other.scenarios
        self.problems += other.problems
        self.runs += other.runs

    def counts(self) -> dict[str, int]:
        counted = Counter(result.verdict for result in self.scenarios)
        return {verdict: counted[verdict] for verdict in VERDICTS if counted[verdict]}

    def tally(self) -> str:
        return ", ".join(f"{count} {verdict}" for verdict, count in self.counts().items()) or "nothing ran"

    def having(self, *verdicts: str) -> list[Result]:
        return [result for result in self.scenarios if result.verdict in verdicts]

    def exit_status(self, fail_on: Iterable[str] = ()) -> int:
        if self.problems or self.having(*WRONG, *fail_on):
            return 1
        return 2 if len(self.having("skipped")) == len(self.scenarios) else 0
