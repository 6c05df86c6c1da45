"""Several runs of the same scenarios, each in a process of its own, for matrix, bisect and prove."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from packaging.version import Version

from quotaspec.cli.run import checked_items
from quotaspec.clusters import packages
from quotaspec.errors import BadInput
from quotaspec.options import DEFAULT_OUT, as_arguments
from quotaspec.releases import minor, release
from quotaspec.reports.results import Summary


class Series:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.out = Path(options.out or DEFAULT_OUT).resolve()
        items = checked_items(options.paths, *as_arguments(options, "tags", "slow"))
        self.cases = [item.case for item in items]  # type: ignore[attr-defined]

    def releases(self) -> list[str]:
        """Those asked for, oldest first. For "all", the newest of each minor release."""
        if self.options.kubernetes == "all":
            return [str(each) for each in {minor(each): each for each in packages.available_releases()}.values()]
        return sorted({str(release(each.strip())) for each in self.options.kubernetes.split(",")}, key=Version)

    def folder(self, kubernetes: str, fault: str | None = None) -> Path:
        return self.out / "runs" / "-".join(filter(None, [kubernetes, fault]))

    def run(self, kubernetes: str, paths: list[str] | None = None, fault: str | None = None) -> Summary:
        folder = self.folder(kubernetes, fault)
        command = [sys.executable, "-P", "-m", "quotaspec", "run", f"--out={folder}", "--no-html"]
        command += [f"--kubernetes={kubernetes}", f"--cluster={self.options.cluster or 'local'}"]
        command += as_arguments(self.options, "tags", "slow", "jobs", "timeout") + [f"--fault={fault}"] * bool(fault)
        started = time.time()
        with subprocess.Popen(
            [*command, "--", *(paths or self.options.paths)], stdout=subprocess.PIPE, text=True
        ) as run:
            try:
                printed = run.communicate()[0]
            except KeyboardInterrupt:
                run.terminate()
                run.communicate()
                raise
        try:
            if (folder / "summary.json").stat().st_mtime < started - 1:
                raise BadInput("the summary is an earlier run's")
            summary = Summary.load(folder)
        except (OSError, BadInput):
            summary = Summary(problems=[f"The run ended with {run.returncode} and no results:\n{printed[-2000:]}"])
        print(f"{folder.name}: {summary.tally()} ({time.time() - started:.0f} s)", file=sys.stderr, flush=True)
        return summary
