"""quotaspec prove: for each scenario, a release or a fault on which it fails at a Then step, as it should."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from packaging.version import Version

from quotaspec.cli.series import Series
from quotaspec.model.faults import FAULTS
from quotaspec.model.releases import DEFAULT
from quotaspec.model.results import Exit, Result, Verdict
from quotaspec.model.text import printable
from quotaspec.reports.output import Output
from quotaspec.reports.pages import render

if TYPE_CHECKING:
    from quotaspec.fixtures.cases import Case

# Many steps are meant to wait in vain, so workers overlap the waits. The first run shows that this is time enough.
JOBS, TIMEOUT = 4, 4.0


class Prover:
    def __init__(self, series: Series) -> None:
        self._series = series
        self.open = {case.full_name: case for case in series.cases}
        self.proofs: dict[str, Result] = {}
        self.not_run: dict[str, str] = {}
        self.problems: list[str] = []

    def search(self, releases: list[str]) -> None:
        tried: list[Result] = []
        # A release that really has the bug is the better proof, so those come before faults.
        for release in releases:
            named = [case for case in self.open.values() if case.known_bug.symptoms]
            broken = [case for case in named if case.tags.is_broken_in(Version(release))]
            results = self._run(release, broken)
            self._take([each for each in results if each.verdict is Verdict.KNOWN_BUG])
            tried += results
        # Any other failure proves something only of a scenario that is also seen to pass.
        waiting, passing = dict(self.open), []
        for release in releases:
            applying = [case for case in waiting.values() if _should_hold(case, Version(release))]
            healthy = self._baseline(release, applying)
            passing.append((release, healthy))
            waiting = {name: case for name, case in waiting.items() if case not in applying}
        holding = [case for _, cases in passing for case in cases]
        for release in releases:
            self._try(release, [case for case in holding if case.tags.is_broken_in(Version(release))])
        for release, healthy in passing:
            for fault in FAULTS:
                self._try(release, healthy, fault)
        for name, case in waiting.items():
            self._explain_never_passing(case, releases, [each for each in tried if each.full_name == name])

    def _explain_never_passing(self, case: Case, releases: list[str], results: list[Result]) -> None:
        if not any(Version(release) in case.tags.releases for release in releases):
            self.not_run[case.full_name] = "it applies to none of the releases"
        elif results and all(each.verdict is Verdict.SKIPPED for each in results):
            self.not_run[case.full_name] = results[0].message
        elif any(each.verdict is Verdict.NOT_SHOWN for each in results):
            self.problems.append(
                f"{case.full_name} is a race that did not show, which proves nothing: give it more tries"
            )
        else:
            self.problems.append(
                f"{case.full_name} is tagged as broken on each of the releases, and does not fail with a symptom "
                'that it names. Name one under the failing step: But with the bug it fails with "TEXT"'
            )

    def _baseline(self, release: str, cases: list[Case]) -> list[Case]:
        """Those that hold with no fault."""
        results = self._run(release, cases)
        for result in results:
            if result.verdict is Verdict.SKIPPED:
                self.not_run[result.full_name] = result.message
            elif not result.holds:
                self.problems.append(f"{result.full_name} does not pass on {release} with no fault: {result.message}")
        return [self.open[result.full_name] for result in results if result.holds]

    def _try(self, release: str, cases: list[Case], fault: str | None = None) -> None:
        results = self._run(release, [case for case in cases if case.full_name in self.open], fault)
        self._take([result for result in results if result.failed_at_then])

    def _take(self, proofs: list[Result]) -> None:
        self.proofs |= {result.full_name: result for result in proofs if self.open.pop(result.full_name, None)}

    def _run(self, release: str, cases: list[Case], fault: str | None = None) -> list[Result]:
        if not cases:
            return []
        run = self._series.run(release, [f"{case.path}:{case.line}" for case in cases], fault)
        if not (fault and len(run.scenarios) == len(cases)):  # that a fault makes the cluster unwell is the point
            self.problems += [f"{release} {fault or ''}: {problem}" for problem in run.problems]
        return run.scenarios


def _should_hold(case: Case, release: Version) -> bool:
    return release in case.tags.releases and not case.tags.is_broken_in(release)


def prove(options: argparse.Namespace) -> int:
    series = Series(options, jobs=JOBS, timeout=TIMEOUT)
    # Newest first, but the release that the suite is kept for leads.
    releases = sorted(series.releases(), key=lambda each: (each == DEFAULT, Version(each)), reverse=True)
    output = Output(series.out)
    prover = Prover(series)
    prover.search(releases)
    unproven = [name for name in prover.open if name not in prover.not_run]
    values = {"proofs": dict(sorted(prover.proofs.items())), "not_run": prover.not_run, "problems": prover.problems}
    output.put("proofs.md", render("proofs.md", unproven=unproven, **values))
    lines = [
        f"proven    {name}\n            by {proof.fault or 'the release'} on {proof.kubernetes}, at: {proof.step}"
        for name, proof in sorted(prover.proofs.items())
    ]
    lines += [f"not run   {name}\n            {reason}" for name, reason in prover.not_run.items()]
    lines += [f"UNPROVEN  {name}" for name in unproven]
    tally = f"{len(prover.proofs)} proven, {len(unproven)} unproven, {len(prover.not_run)} cannot run here"
    print(printable("\n".join([*lines, *prover.problems, "", tally])))
    return Exit.WRONG if unproven or prover.problems else Exit.WELL if prover.proofs else Exit.BAD_USAGE
