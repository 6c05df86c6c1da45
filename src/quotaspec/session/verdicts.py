"""From how a scenario ended to its verdict."""

import traceback
from dataclasses import dataclass

from quotaspec.model.errors import ClusterLost, Interference, Mismatch, Missing, QuotaspecError, Unchecked
from quotaspec.model.results import Phase, Verdict
from quotaspec.model.text import says
from quotaspec.scenario.project import Project


@dataclass(frozen=True)
class KnownBug:
    """One step, failing in one way."""

    step: int  # its place in the scenario
    symptoms: tuple[str, ...]  # what its failure says, in any of these words; if there are none, any failure counts


@dataclass(frozen=True)
class Ending:
    error: BaseException | None
    step: int = -1
    phase: Phase = Phase.GIVEN


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    message: str = ""
    policies: tuple[str, ...] = ()  # those of the cluster's own that made it inconclusive


def judge(ending: Ending, bug: KnownBug | None, project: Project | None) -> Judgement:
    """The bug is the one that the scenario's tags expect on this release."""
    judgement = _as_it_ended(ending, bug)
    decided = judgement.verdict in (Verdict.SKIPPED, Verdict.INCONCLUSIVE) or isinstance(ending.error, ClusterLost)
    if project is None or decided:
        return judgement
    try:
        if ending.error and not project.cluster.handle.throwaway:
            project.require_namespace()
        touch = project.interference(as_expected=judgement.verdict is Verdict.PASSED)
    except QuotaspecError as error:  # a pass cannot stand unexamined, and a failure needs no examination
        if isinstance(error, Missing) or judgement.verdict is Verdict.BROKEN:
            return judgement
        return Judgement(Verdict.BROKEN, f"{error}\n\n{judgement.message}".strip())
    if touch:
        ended = f"Under that, it stopped with: {judgement.message}" if ending.error else "Under that, every step held."
        return Judgement(Verdict.INCONCLUSIVE, f"{touch}\n\n{ended}", touch.policies)
    return judgement


def _as_it_ended(ending: Ending, bug: KnownBug | None) -> Judgement:
    error = ending.error
    if error is None:
        return (
            Judgement(Verdict.FIXED, "Passed, although it is tagged as broken here.")
            if bug
            else Judgement(Verdict.PASSED)
        )
    if isinstance(error, Missing):
        return Judgement(Verdict.SKIPPED, str(error))
    if isinstance(error, Interference):
        return Judgement(Verdict.INCONCLUSIVE, str(error), error.policies)
    if isinstance(error, Unchecked):
        return Judgement(Verdict.FAILED, str(error))
    if isinstance(error, AssertionError) and ending.phase is Phase.THEN:
        return _failure(error, ending.step, bug)
    if isinstance(error, QuotaspecError):
        return Judgement(Verdict.BROKEN, str(error))
    return Judgement(Verdict.BROKEN, "".join(traceback.format_exception(error, limit=-3)))


def _failure(error: AssertionError, step: int, bug: KnownBug | None) -> Judgement:
    message = str(error) or "An assert failed."
    seen = error.seen if isinstance(error, Mismatch) else message
    if bug is None:
        return Judgement(Verdict.FAILED, message)
    if step != bug.step:
        advice = "" if bug.symptoms else ' If it is, put this under it: But with the bug it fails with "TEXT"'
        return Judgement(Verdict.FAILED, f"{message}\n\nThis is not the step of the known bug.{advice}")
    if not seen or (bug.symptoms and not any(says(seen, symptom) for symptom in bug.symptoms)):
        expected = "".join(f'\n  "{symptom}"' for symptom in bug.symptoms)
        return Judgement(Verdict.FAILED, f"{message}\n\nThis is not how the known bug fails.{expected}")
    return Judgement(Verdict.KNOWN_BUG, message)
