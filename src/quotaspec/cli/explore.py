"""quotaspec explore: which bugs has nobody reported yet?"""

import argparse
import contextlib
import functools
import secrets
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable
from pathlib import Path

from packaging.version import Version

from quotaspec import features
from quotaspec.explore.feature_files import feature_file
from quotaspec.explore.known import known_causes
from quotaspec.explore.laws import Violation
from quotaspec.explore.operations import as_written
from quotaspec.explore.search import Search
from quotaspec.inputs.options import Options
from quotaspec.model.errors import BadInput, CannotStore, QuotaspecError
from quotaspec.model.results import Exit
from quotaspec.model.text import printable
from quotaspec.reports.progress import progress_bar
from quotaspec.reports.storage import load_summary, write_whole
from quotaspec.session import preflight, signals
from quotaspec.session.run import Run

DEFAULT_OUT = Path("reports/explore")
WORKERS = 8
_MARK = "Found by quotaspec explore"
_STEP_SECONDS = 3  # for a step that is expected to wait in vain


class _Expedition:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._options = Options.read(arguments)
        self._options.cluster = self._options.cluster or "local"
        self._folder = Path(self._options.out or DEFAULT_OUT) / "found"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CannotStore(f"cannot use {self._folder} for the findings: {error.strerror}") from None
        self._seconds, self._started = arguments.minutes * 60, time.monotonic()
        seed = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed
        self.search = Search(seed, self._started + self._seconds, self._options.jobs or WORKERS, arguments.sequences)
        self._known: dict[str, Path] = {}
        self._written: dict[str, Path] = {}
        self._release: Version | None = None

    @property
    def new(self) -> list[str]:
        return [cause for cause in self._written if cause not in self._known]

    def explore(self, advance: Callable[[str, int, int], None]) -> None:
        def tick() -> None:
            doing = f"{self.search.operations:,} operations, {len(self._written)} causes, {len(self.new)} new. Seconds:"
            advance(doing, int(time.monotonic() - self._started), int(self._seconds))

        while self._release is None or not self.search.is_over:
            run = Run(self._options)
            with contextlib.closing(run.pool):
                self._connect(run)
                self.search.run_on(run, functools.partial(self._confirm, run), tick)

    def tally(self) -> str:
        search, seconds = self.search, time.monotonic() - self._started
        lines = [f"unsure {cause}\n{_indented(each.seen)}" for cause, each in search.doubtful.items()]
        if lines:
            lines.append("Those came again when replayed, but no file of up to 8 steps showed them.")
        causes = f"{len(self._written)} cause{'' if len(self._written) == 1 else 's'}, {len(self.new)} new"
        effort = f"{search.operations:,} operations in {seconds:.0f} s, with seed {search.seed}"
        return "\n".join([*lines, "", f"{causes}, from {effort}."])

    def _connect(self, run: Run) -> None:
        heading = run.connect()
        problems = preflight.enforcement_problems(run.main)  # the laws will say so too, and the barrier must know
        if self._release is None:
            print(printable("\n".join([heading, *problems])), file=sys.stderr, flush=True)
            self._release = run.main.release
            files = sorted(path for folder in (features.FOLDER, Path("features")) for path in folder.rglob("*.feature"))
            self._known = {} if self._options.fault else known_causes(files, self._release)

    def _confirm(self, run: Run, number: int, violation: Violation) -> bool:
        """By the command that its reader will use, with every wait and barrier that the search does without."""
        fault = f" with the fault {self._options.fault}" if self._options.fault else ""
        origin = f"{_MARK} on Kubernetes {self._release}{fault}, in sequence {number} of seed {self.search.seed}."
        text = feature_file(violation, origin)
        if not _fails_at_its_last_step(text, run.main.handle.kubeconfig):
            return False
        path = self._path_for(violation.cause)
        write_whole({path: text.encode()})
        self._written[violation.cause] = path
        known = self._known.get(violation.cause)
        lines = [f"{'known' if known else 'NEW  '}  {path}", _indented(violation.seen)]
        print(
            printable("\n".join([*lines, *([_indented(f"See {features.display(known)}")] if known else [])])),
            flush=True,
        )
        return True

    def _path_for(self, cause: str) -> Path:
        """A file of an earlier search may have been edited since, so it is never replaced."""
        stem = cause.replace("/", "-")
        names = (self._folder / f"{stem}{f'-{number}' if number > 1 else ''}.feature" for number in range(1, 10**6))
        return next(each for each in names if not each.exists())


def explore(arguments: argparse.Namespace) -> int:
    expedition = _Expedition(arguments)
    try:
        with progress_bar() as advance:
            expedition.explore(advance)
    except (KeyboardInterrupt, QuotaspecError):
        signals.ignore_endings()
        if expedition.search.operations:
            print(expedition.tally(), flush=True)
        raise
    print(expedition.tally())
    return Exit.WRONG if expedition.new else Exit.WELL


def _fails_at_its_last_step(text: str, kubeconfig: str) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "pyproject.toml").write_text("[tool.quotaspec]")  # so that nothing above it is read
        (folder / "found.feature").write_text(text)
        options = [f"--kubeconfig={kubeconfig}", f"--timeout={_STEP_SECONDS}", "--no-html", "--out=out"]
        command = [sys.executable, "-P", "-m", "quotaspec", "run", "found.feature", *options]
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
        try:
            results = load_summary(folder / "out").scenarios
        except BadInput:
            return False
    steps = [at for at, line in enumerate(text.splitlines(), 1) if line.startswith(("    Then", "    And"))]
    return [(each.failed_at_then, each.step_line) for each in results] == [(True, steps[-1])]


def _indented(text: str) -> str:
    return textwrap.indent(as_written(text), " " * 7)
