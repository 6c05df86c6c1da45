"""The --out folder. Only files that an earlier run wrote there are ever replaced."""

import hashlib
import json
import shlex
import shutil
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from quotaspec.model.errors import BadInput, QuotaspecError
from quotaspec.model.results import Summary
from quotaspec.reports import html
from quotaspec.reports.history import History
from quotaspec.reports.junit import junit
from quotaspec.reports.pages import render
from quotaspec.reports.terminal import explanation

RESULTS = "allure-results"
PREFIX = "quotaspec-"  # of our files among the Allure results
_FILES = ("index.html", "junit.xml", "summary.json", "summary.md", "matrix.html", "matrix.md", "proofs.md")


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
            self._written: dict[str, str] = json.loads(self._ledger.read_text()) if self._ledger.exists() else {}
            self._written |= {name: _digest(folder / name) or "" for name in known}
            foreign = [name for name in _FILES if _digest(folder / name) not in (None, self._written.get(name))]
        except Timeout:
            raise BadInput(f"another run is writing to {folder}: give this one its own --out") from None
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise BadInput(f"cannot use {folder} for the results: {error}") from None
        if foreign:
            raise BadInput(f"{folder / foreign[0]} is not as quotaspec wrote it: move it, or choose another --out")
        self._history = History(folder / "history.jsonl")

    def cleared(self) -> Self:
        """Remove the last run's files. The history stays."""
        for path in [*(self.folder / name for name in _FILES), *result_files(self.folder)]:
            path.unlink(missing_ok=True)
        return self

    def put(self, name: str, text: str) -> None:
        assert name in _FILES
        (self.folder / name).write_text(text, encoding="utf-8")
        self._written[name] = _digest(self.folder / name) or ""
        self._ledger.write_text(json.dumps(self._written))

    def adopt(self, folder: Path) -> None:
        """Copy in the Allure results of another run."""
        for path in result_files(folder):
            shutil.copyfile(path, self.folder / RESULTS / path.name)

    def write(self, run: Summary) -> None:
        self.put("summary.json", run.dumps())
        self.put("junit.xml", junit(run))
        environments: dict[str, Summary] = {}
        for result in run.scenarios:
            environments.setdefault(result.environment, Summary()).scenarios.append(result)
        values = {
            "environments": environments,
            "newly_failing": self._history.newly_failing(run),
            "explanation": explanation,
        }
        self.put("summary.md", render("summary.md", run=run, **values))

    def finish(self, run: Summary, *, with_html: bool) -> list[str]:
        """Render the report if it is wanted, let go of the folder, and say where things are."""
        shown = self.folder.relative_to(Path.cwd()) if self.folder.is_relative_to(Path.cwd()) else self.folder
        lines = [f"Newly failing: {result.name} ({result.environment})" for result in self._history.newly_failing(run)]
        try:
            if with_html:
                self.put("index.html", html.render(self.folder / RESULTS, run, self._history))
                self.rendered = True
        except (QuotaspecError, OSError) as error:
            lines += [
                f"No HTML report: {error}",
                f"The results are safe. To render: quotaspec report {shlex.quote(str(shown))}",
            ]
        finally:
            self._lock.release()
        return [*lines, f"Report: {shown / 'index.html'}" if self.rendered else f"Results: {shown}"]


def result_files(folder: Path) -> list[Path]:
    return list((folder / RESULTS).glob(f"{PREFIX}*"))


def _digest(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else None
