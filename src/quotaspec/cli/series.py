"""Several runs of the same scenarios, each in a process of its own, for matrix, bisect and prove."""

import argparse
import atexit
import dataclasses
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.version import Version

from quotaspec.cli.run import checked_items
from quotaspec.clusters import choice, packages
from quotaspec.inputs.options import DEFAULT_OUT, Options
from quotaspec.model.errors import BadInput
from quotaspec.model.releases import minor, release
from quotaspec.model.results import Summary
from quotaspec.reports.storage import load_summary


class Series:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self._asked = options, Options.read(options)
        self._started: list[subprocess.Popen[str]] = []
        atexit.register(self.stop)
        self.out = Path(options.out or DEFAULT_OUT).resolve()
        items = checked_items(options.paths, *self._asked.as_arguments("tags", "slow"))
        self.cases = [item.case for item in items]  # type: ignore[attr-defined]

    def releases(self) -> list[str]:
        """Those asked for, oldest first. For "all", the newest of each minor release."""
        if self.options.kubernetes == "all":
            return [str(each) for each in {minor(each): each for each in packages.available_releases()}.values()]
        named = (choice.resolve(self.options.cluster, each.strip()) for each in self.options.kubernetes.split(","))
        return sorted({str(release(each)) for each in named}, key=Version)

    def folder(self, kubernetes: str, fault: str | None = None) -> Path:
        return self.out / "runs" / "-".join(filter(None, [kubernetes, fault]))

    def run_each(self, releases: list[str]) -> dict[str, Summary]:
        """Two at a time, since a run spends much of its time waiting."""
        with ThreadPoolExecutor(2) as pool:
            try:
                return dict(zip(releases, pool.map(self.run, releases), strict=True))
            except KeyboardInterrupt:
                pool.shutdown(wait=False, cancel_futures=True)
                self.stop()
                raise

    def stop(self) -> None:
        for run in self._started:
            run.terminate()

    def run(self, kubernetes: str, paths: list[str] | None = None, fault: str | None = None) -> Summary:
        folder = self.folder(kubernetes, fault)
        command = [sys.executable, "-P", "-m", "quotaspec", "run", f"--out={folder}", "--no-html"]
        command += [f"--kubernetes={kubernetes}", f"--cluster={self.options.cluster or 'local'}"]
        command += dataclasses.replace(self._asked, fault=fault).as_arguments(
            "tags", "slow", "jobs", "timeout", "fault"
        )
        earlier = _runs_in(folder)
        started = time.time()
        run = subprocess.Popen([*command, "--", *(paths or self.options.paths)], stdout=subprocess.PIPE, text=True)
        self._started.append(run)
        printed = run.communicate()[0]
        if _runs_in(folder) == earlier:
            summary = Summary(problems=[f"The run ended with {run.returncode} and no results:\n{printed[-2000:]}"])
        else:
            summary = load_summary(folder)
        print(f"{folder.name}: {summary.tally()} ({time.time() - started:.0f} s)", file=sys.stderr, flush=True)
        return summary


def _runs_in(folder: Path) -> list[str]:
    try:
        return load_summary(folder).runs
    except BadInput:
        return []
