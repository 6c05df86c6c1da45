"""A progress bar on a terminal. A log gets a line now and then."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Self

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from quotaspec.model.results import Verdict
from quotaspec.model.text import printable
from quotaspec.reports.terminal import COLOURS

_LOG_EVERY_SECONDS = 60  # some CI systems end a job that stays silent


class Bar:
    def __init__(self) -> None:
        # pytest redirects the standard streams while a scenario runs, so this has a copy of its own.
        self._console = Console(file=os.fdopen(os.dup(2), "w", errors="backslashreplace"), soft_wrap=True)
        columns = (BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
        self._progress = Progress(
            *columns,
            console=self._console,
            transient=True,
            disable=not self._console.is_interactive,
            redirect_stdout=False,
            redirect_stderr=False,
            refresh_per_second=4,
        )
        self._task = self._progress.add_task("")
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def open(self) -> None:
        self._progress.start()

    def close(self) -> None:
        if self._progress.live.is_started:
            with contextlib.suppress(OSError):  # the terminal is gone
                self._progress.stop()

    def say(self, line: str) -> None:
        self._console.out(printable(line), highlight=False)

    def advance(self, doing: str, done: int, total: int) -> None:
        self._progress.update(self._task, description=escape(doing), completed=done, total=total)

    def count(self, verdicts: Counter[Verdict], total: int) -> None:
        counts = {verdict: f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict]}
        coloured = ", ".join(f"[{COLOURS[verdict]}]{text}[/]" for verdict, text in counts.items())
        self._progress.update(self._task, description=coloured, completed=verdicts.total(), total=total)
        if self._progress.disable and time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            self.say(f"{verdicts.total()} of {total}: {', '.join(counts.values())}")


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with what is being done, how much of it has been, and how much there is."""
    with Bar() as bar:
        yield bar.advance
