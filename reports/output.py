"""The --out folder. Only files that an earlier run wrote there are ever replaced, and each is replaced whole."""

import contextlib
import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from quotaspec.model.errors import BadInput, CannotStore, QuotaspecError
from quotaspec.model.results import Result, Summary
from quotaspec.reports import allure_files, html, ledger, merging, pages
from quotaspec.reports.history import HISTORY, History
from quotaspec.reports.junit import junit
from quotaspec.reports.news import Change, News
from quotaspec.reports.overview import Overview
from quotaspec.reports.storage import JOURNAL, SUMMARY, dump_summary, write_whole
from quotaspec.reports.terminal import Heading

_MOST_NEWS = 20  # of each kind, in the terminal
INTERRUPTED = "The run stopped early: it was interrupted."
UNFINISHED = "The run has not finished: it is still going, it was killed, or its results could not be stored."


class Output:
    def __init__(self, folder: Path, *known: str) -> None:
        """Take the folder, without replacing anything in it yet. The known files are ours whatever its ledger says."""
        self.folder, self.results = folder, folder / allure_files.RESULTS
        self.rendered = False
        self.page_names = ["summary"]
        self._lock = FileLock(folder / ".quotaspec.lock", timeout=0)
        with self._storing():
            self.results.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except Timeout:
                raise BadInput(f"another run is writing to {folder}: give this one its own --out") from None
            self.history = History(folder / HISTORY)
            self._ledger = ledger.Ledger(folder)
            self._remarks = self._ledger.claim(known)

    def begin(self, runs: list[str]) -> None:
        """Replace the last run's files with ones that are red until this run has finished. The history stays."""
        # The old files go first: on a full disk that makes room, and if it does not, nothing green is left.
        with self._storing():
            for name in (JOURNAL, *reversed(ledger.FILES)):
                (self.folder / name).unlink(missing_ok=True)
            with contextlib.suppress(CannotStore):  # so that what is left of the old results is never all green
                write_whole(allure_files.problem_results(self.results, [UNFINISHED]))
            for path in allure_files.scenario_files(self.results):
                path.unlink()
        self.write(Summary(problems=[UNFINISHED], runs=runs))

    def add(self, result: Result) -> None:
        """Keep a verdict in case the run is killed. If the disk is full, the end of the run says so."""
        with contextlib.suppress(OSError), (self.folder / JOURNAL).open("a") as journal:
            journal.write(f"\n{json.dumps(result.to_json())}")  # the line before may have been cut short

    def add_findings(self, results: list[Result]) -> None:
        with self._storing():
            allure_files.write_results(self.results, results)

    def put(self, name: str, text: str) -> None:
        self._replace({name: text}, {})

    def merge(self, runs: dict[Path, Summary], *problems: str) -> Summary:
        """Take in the results of these folders."""
        merged = Summary(problems=list(problems))
        for folder, part, renamed in merging.parts(runs):
            if folder != self.folder and part.scenarios:
                with self._storing():
                    allure_files.copy_results(folder / allure_files.RESULTS, self.results, renamed)
            merged.add(part)
        self.write(merged)
        return merged

    def write(self, run: Summary) -> None:
        """Store the verdicts in every file, or in none."""
        problems = allure_files.problem_results(self.results, run.problems)
        texts = {"junit.xml": junit(run), **self._pages(run, News(self.history, run)), SUMMARY: dump_summary(run)}
        self._replace(texts, problems | self.history.with_night(run))
        with self._storing():
            for path in {self.folder / JOURNAL, *allure_files.problem_files(self.results)}.difference(problems):
                path.unlink(missing_ok=True)

    def finish(self, run: Summary, *, with_html: bool, with_news: bool = True) -> list[str]:
        """Render the report if it is wanted, let go of the folder, and say where things are."""
        shown = self.folder.relative_to(Path.cwd()) if self.folder.is_relative_to(Path.cwd()) else self.folder
        news = News(self.history, run)
        lines = [*(_news_lines(news) if with_news else ()), *self._remarks]
        try:
            if with_html:
                report = html.render(self.results, run, self.history, news)
                self._replace({"index.html": report, **self._pages(run, news, with_allure=True)}, {})
                self.rendered = True
        except (QuotaspecError, OSError) as error:
            again = f"quotaspec report {shlex.quote(str(shown))}"
            lines += [f"No HTML report: {error}", f"The results are safe. To render: {again}"]
        finally:
            self._lock.release()
        where = f"Report: {shown / 'summary.html'}, and in full: {shown / 'index.html'}"
        return [*lines, where if self.rendered else f"Results: {shown}"]

    def _pages(self, run: Summary, news: News, *, with_allure: bool = False) -> dict[str, str]:
        texts = pages.summaries(Overview(run, news, with_allure=with_allure))
        return {f"{name}.{extension}": text for name in self.page_names for extension, text in texts.items()}

    def _replace(self, texts: dict[str, str], others: dict[Path, bytes]) -> None:
        assert texts.keys() <= ledger.FILES.keys()
        contents = {name: text.encode(errors="replace") for name, text in texts.items()}
        with self._storing():
            self._ledger.expect(contents)
        write_whole(others | {self.folder / name: data for name, data in contents.items()})

    @contextlib.contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CannotStore(f"cannot use {self.folder} for the results: {error}") from None


def _news_lines(news: News) -> list[str]:
    lines: list[str] = []
    for change in Change:
        names = [f"{result.full_name} ({result.environment})" for each, result in news.changes if each is change]
        names = list(dict.fromkeys(names))
        more = [f"{len(names) - _MOST_NEWS} more"] if names[_MOST_NEWS:] else []
        lines += [Heading(f"{change}: {name}", change.like) for name in (*names[:_MOST_NEWS], *more)]
    return lines
