"""Runs in processes of their own, each with a folder under OUT/runs."""

import atexit
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from quotaspec.model.errors import BadInput
from quotaspec.model.results import Summary
from quotaspec.reports.progress import Bar
from quotaspec.reports.storage import JournalReader, load_summary

T = TypeVar("T")
_REFRESH_SECONDS = 0.25


class Processes:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._bar = Bar()
        self._started: list[subprocess.Popen[str]] = []
        self._going: dict[str, JournalReader] = {}
        self._ended = Summary()
        self.statuses: dict[str, int] = {}
        self.interrupted = False
        atexit.register(self._stop)

    def folder(self, label: str) -> Path:
        return self._out / "runs" / label

    def run(self, label: str, command: str, *arguments: str) -> Summary:
        folder, started = self.folder(label), time.time()
        earlier = _runs_in(folder)
        # In a session of its own, it gets our signal and not the terminal's too, which would cut its clean-up short.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "quotaspec", command, f"--out={folder}", "--no-html", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )
        self._started.append(process)
        if self.interrupted:
            process.terminate()
        self._going[label] = JournalReader(folder)
        printed = process.communicate()[0].strip()[-2000:]
        self.statuses[label] = process.returncode
        if _runs_in(folder) == earlier:
            reason = printed.removeprefix("quotaspec: ") or f"it ended with {process.returncode}"
            summary = Summary(problems=[f"The {command} left no results: {reason}"])
        else:
            summary = load_summary(folder)
        del self._going[label]
        if command == "run":
            self._ended.add(summary)
        self._bar.say(f"{label}: {summary.tally()} ({time.time() - started:.0f} s)")
        return summary

    def side_by_side(self, jobs: list[Callable[[], T]], at_once: int, scenarios: int) -> list[T]:
        """After Ctrl-C, the answers of those that had begun, once they have cleaned up."""
        self._ended = Summary()
        with self._bar, ThreadPoolExecutor(at_once) as pool:
            futures = [pool.submit(job) for job in jobs]
            try:
                while wait(futures, _REFRESH_SECONDS).not_done:
                    so_far = [result for journal in list(self._going.values()) for result in journal.results()]
                    self._bar.count(Counter(each.verdict for each in (*self._ended.scenarios, *so_far)), scenarios)
            except KeyboardInterrupt:
                self.interrupted = True
                pool.shutdown(wait=False, cancel_futures=True)
                self._stop()
        return [future.result() for future in futures if not future.cancelled()]

    def _stop(self) -> None:
        while self._started:
            self._started.pop().terminate()


def _runs_in(folder: Path) -> list[str]:
    try:
        return load_summary(folder).runs
    except BadInput:
        return []
