"""The --out folder. Only files that an earlier run wrote there are ever replaced, and each is replaced whole."""

import contextlib
import dataclasses
import hashlib
import json
import shlex
from pathlib import Path

from filelock import FileLock, Timeout

from quotaspec.model.errors import BadInput, CannotStore, QuotaspecError
from quotaspec.model.results import Result, Summary
from quotaspec.reports import allure_files, html
from quotaspec.reports.allure_files import RESULTS
from quotaspec.reports.history import History
from quotaspec.reports.junit import junit
from quotaspec.reports.pages import render
from quotaspec.reports.storage import JOURNAL, SUMMARY, dump_summary, write_whole
from quotaspec.reports.terminal import explanation

UNFINISHED = "The run has not finished: it is still going, or it was killed."
_VERDICT_FILES = (SUMMARY, "junit.xml", "summary.md")
_FILES = (*_VERDICT_FILES, "index.html", "matrix.html", "matrix.md", "proofs.md")


class Output:
    def __init__(self, folder: Path, *known: str) -> None:
        """Take the folder, without changing anything in it yet. The known files are ours whatever its ledger says."""
        self.folder = folder
        self.rendered = False
        self._ledger = folder / "quotaspec-files.json"  # not hidden, since CI systems leave such files out of artifacts
        self._lock = FileLock(folder / ".quotaspec.lock", timeout=0)
        try:
            (folder / RESULTS).mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            self._digests = self._read_ledger() | {name: _digest(folder / name) for name in known}
            foreign = [name for name in _FILES if _digest(folder / name) not in self._digests.get(name, "")]
            self.history = History(folder / "history.jsonl")
        except Timeout:
            raise BadInput(f"another run is writing to {folder}: give this one its own --out") from None
        except OSError as error:
            raise CannotStore(f"cannot use {folder} for the results: {error}") from None
        if foreign:
            raise BadInput(f"{folder / foreign[0]} is not as quotaspec wrote it: move it, or choose another --out")

    def begin(self, runs: list[str]) -> None:
        """Replace the last run's files with ones that are red until this run has finished. The history stays."""
        unfinished = Summary(problems=[UNFINISHED], runs=runs)
        self._write_verdicts(unfinished)
        stale = [self.folder / name for name in _FILES if name not in _VERDICT_FILES]
        for path in [*stale, *allure_files.own_files(self.folder)]:
            path.unlink(missing_ok=True)
        allure_files.write_problems(self.folder, unfinished)

    def add(self, result: Result) -> None:
        """Keep a verdict in case the run is killed. If the disk is full, the end of the run says so."""
        with contextlib.suppress(OSError), (self.folder / JOURNAL).open("a") as journal:
            journal.write(json.dumps(result.to_json()) + "\n")

    def put(self, name: str, text: str) -> None:
        """The ledger knows the old file and the new before one replaces the other, so a kill leaves it right."""
        assert name in _FILES
        data = text.encode(errors="replace")
        self._digests[name] = f"{_digest(self.folder / name)} {hashlib.sha256(data).hexdigest()}"
        write_whole(self._ledger, json.dumps(self._digests).encode())
        write_whole(self.folder / name, data)

    def merge(self, runs: dict[Path, Summary]) -> Summary:
        """Take in the results of these folders. Two runs that gave one scenario a verdict were on two clusters."""
        merged = Summary()
        for folder, run in runs.items():
            if run.runs and set(run.runs) <= set(merged.runs):  # a copy of one that is in already
                continue
            apart = _kept_apart(run.scenarios, merged.scenarios)
            if folder != self.folder:
                renamed = {
                    old.environment: new.environment
                    for old, new in zip(run.scenarios, apart, strict=True)
                    if old != new
                }
                try:
                    allure_files.copy_results(folder, self.folder, renamed)
                except OSError as error:
                    raise CannotStore(f"cannot copy the results of {folder}: {error.strerror}") from None
            where = apart[0].environment if apart else folder.name
            merged.add(
                Summary(apart, [f"{where}: {each}" if len(runs) > 1 else each for each in run.problems], run.runs)
            )
        self.write(merged)
        return merged

    def write(self, run: Summary) -> None:
        self._write_verdicts(run)
        allure_files.write_problems(self.folder, run)
        self.history.record(run)

    def finish(self, run: Summary, *, with_html: bool) -> list[str]:
        """Render the report if it is wanted, let go of the folder, and say where things are."""
        shown = self.folder.relative_to(Path.cwd()) if self.folder.is_relative_to(Path.cwd()) else self.folder
        lines = [f"Newly failing: {each.full_name} ({each.environment})" for each in self.history.newly_failing(run)]
        try:
            if with_html:
                self.put("index.html", html.render(self.folder / RESULTS, run, self.history))
                self.rendered = True
        except (QuotaspecError, OSError) as error:
            again = f"quotaspec report {shlex.quote(str(shown))}"
            lines += [f"No HTML report: {error}", f"The results are safe. To render: {again}"]
        finally:
            self._lock.release()
        return [*lines, f"Report: {shown / 'index.html'}" if self.rendered else f"Results: {shown}"]

    def _write_verdicts(self, run: Summary) -> None:
        self.put(SUMMARY, dump_summary(run))
        (self.folder / JOURNAL).unlink(missing_ok=True)
        self.put("junit.xml", junit(run))
        environments: dict[str, Summary] = {}
        for result in run.scenarios:
            environments.setdefault(result.environment, Summary()).scenarios.append(result)
        values = {"environments": environments, "newly_failing": self.history.newly_failing(run)}
        self.put("summary.md", render("summary.md", run=run, explanation=explanation, **values))

    def _read_ledger(self) -> dict[str, str]:
        try:
            return {name: str(digests) for name, digests in json.loads(self._ledger.read_bytes()).items()}
        except (FileNotFoundError, ValueError, AttributeError):  # 0.1.0 could leave it half written
            return {}


def _kept_apart(results: list[Result], others: list[Result]) -> list[Result]:
    taken = {(each.environment, each.full_name) for each in others}
    apart, number = results, 1
    while any((each.environment, each.full_name) in taken for each in apart):
        number += 1
        apart = [dataclasses.replace(each, name=f"{each.name} ({number})") for each in results]
    return apart


def _digest(path: Path) -> str:
    """Empty for a file that is absent or empty, which nobody can miss."""
    data = path.read_bytes() if path.exists() else b""
    return hashlib.sha256(data).hexdigest() if data else ""
