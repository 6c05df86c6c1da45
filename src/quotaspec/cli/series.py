"""The same scenarios on several throwaway clusters, for matrix, bisect and prove."""

import argparse
import dataclasses
import functools
from pathlib import Path

from packaging.version import Version

from quotaspec.cli.processes import Processes
from quotaspec.cli.pytest_call import checked_cases
from quotaspec.clusters import choice, packages
from quotaspec.inputs.options import DEFAULT_OUT, Options
from quotaspec.inputs.settings import read_settings
from quotaspec.model.releases import minor, release
from quotaspec.model.results import Provider, Summary


class Series:
    def __init__(self, arguments: argparse.Namespace, **defaults: float) -> None:
        settings = read_settings(Path.cwd())
        asked = dataclasses.replace(Options.read(arguments), cluster=arguments.cluster or Provider.LOCAL.value)
        self.options = settings.complete(asked).over(Options(**defaults))  # type: ignore[arg-type]
        self.out = Path(self.options.out or DEFAULT_OUT).resolve()
        self._places = settings.places(arguments.paths)
        self._processes = Processes(self.out)
        self.cases = checked_cases(self._places, *self.options.as_arguments("tags", "slow"))

    def releases(self) -> list[str]:
        """Those asked for, oldest first. For "all", the newest of each minor release."""
        if self.options.kubernetes == "all":
            return [str(each) for each in {minor(each): each for each in packages.available_releases()}.values()]
        named = (choice.resolve(self.options.cluster, each.strip()) for each in str(self.options.kubernetes).split(","))
        return sorted({str(release(each)) for each in named}, key=Version)

    def folder(self, kubernetes: str) -> Path:
        return self._processes.folder(kubernetes)

    def run_each(self, releases: list[str]) -> dict[str, Summary]:
        """Two at a time, since a run spends much of its time waiting."""
        jobs = [functools.partial(self.run, each) for each in releases]
        summaries = self._processes.side_by_side([*jobs], 2, len(releases) * len(self.cases))
        if self._processes.interrupted:
            raise KeyboardInterrupt
        return dict(zip(releases, summaries, strict=True))

    def run(self, kubernetes: str, paths: list[str] | None = None, fault: str | None = None) -> Summary:
        options = dataclasses.replace(self.options, kubernetes=kubernetes, fault=fault)
        arguments = options.as_arguments("cluster", "kubernetes", "fault", "tags", "slow", "jobs", "timeout")
        label = "-".join(filter(None, [kubernetes, fault]))
        summary = self._processes.run(label, "run", *arguments, "--", *(paths or map(str, self._places)))
        summary.down = [] if summary.scenarios else [f"{self.options.cluster} {kubernetes}"]
        return summary
