"""quotaspec run --on all: the named clusters side by side, into one report."""

import dataclasses
import functools
import os
import shutil
import threading
from pathlib import Path

from quotaspec.cli.processes import Processes
from quotaspec.cli.pytest_call import checked_cases
from quotaspec.features import BUILT_IN
from quotaspec.inputs.options import DEFAULT_OUT, OPTIONS, Options
from quotaspec.inputs.settings import Settings
from quotaspec.model.results import Exit, Summary
from quotaspec.reports import terminal
from quotaspec.reports.history import HISTORY
from quotaspec.reports.output import INTERRUPTED, Output

_HANDED_ON = [name for name in OPTIONS if name not in ("out", "no-html")]


class Fleet:
    def __init__(self, settings: Settings, asked: Options, paths: list[str]) -> None:
        self._settings, self._asked, self._paths = settings, asked, paths
        self._names = settings.names(str(asked.on))
        self._whole = asked.over(settings.top.options)
        self._out = Path(self._whole.out or DEFAULT_OUT).resolve()
        self._processes = Processes(self._out)
        self._cores = threading.Semaphore(os.cpu_count() or 1)  # a throwaway cluster keeps one busy

    def run(self) -> int:
        scenarios = sum(
            map(len, self._chosen().values())
        )  # a slip in any file or option must not cost the last results
        output = Output(self._out)
        output.begin([])
        jobs = [functools.partial(self._night_of, name) for name in self._names]
        nights = self._processes.side_by_side([*jobs], len(jobs), scenarios)
        runs = {folder: run for night in nights for folder, run in night.items()}
        interrupted = self._processes.interrupted
        merged = output.merge(runs, *([INTERRUPTED] if interrupted else []))
        with_html = bool(merged.scenarios) and not (self._whole.no_html or interrupted)
        terminal.show([*terminal.summary(merged), *terminal.clusters(merged)])
        terminal.show(output.finish(merged, with_html=with_html))
        return Exit.INTERRUPTED if interrupted else self._exit_status(runs)

    def show(self) -> int:
        for name, lines in self._chosen().items():
            audit = ", and an audit" if self._settings.audits(name, self._paths) else ""
            terminal.show([f"{name}: {len(lines)} scenario(s){audit}", *(f"  {line}" for line in lines)])
        return Exit.WELL

    def _chosen(self) -> dict[str, list[str]]:
        """For each cluster, a line for each scenario that it would run."""
        collect = functools.cache(lambda places, *arguments: checked_cases(list(places), *arguments))
        chosen = {}
        for name in self._names:
            options = self._settings.complete(dataclasses.replace(self._asked, on=name))
            options.check_together()
            arguments = options.as_arguments("tags", "slow", "shard", "repeat")
            chosen[name] = list(map(str, collect(tuple(self._settings.places(self._paths, name)), *arguments)))
        return chosen

    def _night_of(self, name: str) -> dict[Path, Summary]:
        processes, asked = self._processes, dataclasses.replace(self._asked, on=name)
        places = list(map(str, self._settings.places(self._paths, name))) or [BUILT_IN]
        is_throwaway = not self._settings.clusters[name].options.kubeconfig
        with self._cores if is_throwaway else threading.Lock():
            run = processes.run(name, "run", *asked.as_arguments(*_HANDED_ON), "--", *places)
        run.down = [] if run.scenarios or processes.interrupted else [name]
        if run.scenarios and processes.statuses[name] == Exit.BAD_USAGE and not run.problems:
            run.problems.append("No scenario could tell, so nothing was checked.")
        night = {processes.folder(name): run}
        if self._settings.audits(name, self._paths) and not (
            run.down or processes.interrupted
        ):  # after the run, whose projects are then gone
            night[processes.folder(f"{name} audit")] = self._audit(name)
        return night

    def _audit(self, name: str) -> Summary:
        folder = self._processes.folder(f"{name} audit")
        folder.mkdir(parents=True, exist_ok=True)
        if (self._out / HISTORY).exists():  # it tells which findings have gone
            shutil.copyfile(self._out / HISTORY, folder / HISTORY)
        with self._cores:
            return self._processes.run(folder.name, "audit", f"--on={name}")

    def _exit_status(self, runs: dict[Path, Summary]) -> Exit:
        answering = [folder.name for folder, run in runs.items() if not run.down]
        if any(self._processes.statuses[label] != Exit.WELL for label in answering):
            return Exit.WRONG
        return Exit.WELL if len(answering) == len(runs) else Exit.NO_CLUSTER
