"""quotaspec prove: for each scenario, a release or a fault on which it fails at a Then step."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from packaging.version import Version

from quotaspec.cli.series import Series
from quotaspec.model.faults import FAULTS
from quotaspec.model.releases import DEFAULT
from quotaspec.model.results import Result
from quotaspec.reports.output import Output
from quotaspec.reports.pages import render
from quotaspec.reports.terminal import printable

if TYPE_CHECKING:
    from quotaspec.fixtures.cases import Case

# Many steps are meant to wait in vain, so workers overlap the waits. The first run shows that this is time enough.
JOBS, TIMEOUT = 4, 4.0


class Prover:
    def __init__(self, series: Series) -> None:
        self._series = series
        self.open = {case.name: case for case in series.cases}
        self.proofs: dict[str, Result] = {}
        self.not_run: dict[str, str] = {}
        self.problems: list[str] = []

    def search(self, releases: list[str]) -> None:
        # A release that really has the bug is the better proof, so those come before faults.
        for release in releases:
            self._try(release, [case for case in self.open.values() if case.tags.is_broken_in(Version(release))])
        waiting = dict(self.open)
        for release in releases:
            applying = [case for case in waiting.values() if Version(release) in case.tags.releases]
            healthy = self._try(release, applying, baseline=True)
            for case in applying:
                del waiting[case.name]
            for fault in FAULTS:
                self._try(release, [self.open[name] for name in healthy if name in self.open], fault)
        self.not_run |= dict.fromkeys(waiting, "it applies to none of the releases")

    def _try(self, release: str, cases: list[Case], fault: str | None = None, baseline: bool = False) -> list[str]:
        """Run the cases, take each failure at a Then step as a proof, and return the names of those that held."""
        if not cases:
            return []
        run = self._series.run(release, [f"{case.path}:{case.line}" for case in cases], fault)
        self.problems += [f"{release} {fault or ''}: {problem}" for problem in run.problems]
        for result in run.scenarios:
            if baseline and result.verdict == "skipped":
                self.not_run[result.name] = result.message
            elif baseline and not result.holds:  # a scenario that never passes proves nothing by failing
                self.problems.append(f"{result.name} does not pass on {release} with no fault: {result.message}")
            elif result.failed_at_then and self.open.pop(result.name, None):
                self.proofs[result.name] = result
        return [result.name for result in run.scenarios if result.holds]


def prove(options: argparse.Namespace) -> int:
    options.jobs, options.timeout = options.jobs or JOBS, options.timeout or TIMEOUT
    series = Series(options)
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
    return 1 if unproven or prover.problems else 0 if prover.proofs else 2
