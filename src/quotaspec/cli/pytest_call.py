"""Calling pytest for the command line, untouched by the user's pytest settings and other plugins."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from quotaspec import features
from quotaspec.clusters.pool import Pool
from quotaspec.fixtures.progress import Counting
from quotaspec.inputs.options import Options
from quotaspec.inputs.places import Place
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Exit
from quotaspec.model.text import printable

if TYPE_CHECKING:
    from quotaspec.fixtures.cases import Case

_NOTHING = "no scenario was chosen: check the paths, lines and tags, in the settings too (@slow scenarios need --slow)"
_PLUGINS = ("pytest_bdd.plugin", "allure_pytest.plugin", "quotaspec.fixtures.plugin", "no:cacheprovider")
# The first collects garbage five times as it ends, and both only add warnings, which the command does not show.
_NEEDLESS = ("no:unraisableexception", "no:threadexception")


def root() -> Path:
    """The top of the user's project: conftest.py files are read from there down."""
    here = Path.cwd()
    return next(filter(_is_top, (here, *here.parents)), here)


def _is_top(folder: Path) -> bool:
    conftest = folder / "conftest.py"
    switches_us_on = conftest.is_file() and b"quotaspec.fixtures.plugin" in conftest.read_bytes()
    return switches_us_on or (folder / ".git").exists() or (folder / "pyproject.toml").exists()


def targets(places: list[Place]) -> list[str]:
    """pytest's arguments for the PATHs of a command."""
    places = places or [Place(features.FOLDER)]
    return [*dict.fromkeys(place.for_pytest for place in places), *(f"--only={place}" for place in places)]


def call_pytest(arguments: list[str], *plugins: object) -> int:
    os.environ.pop("PYTEST_ADDOPTS", None)
    settings = ["-c", os.devnull, f"--rootdir={root()}", f"--confcutdir={root()}", "-o", "python_files=-"]
    settings += ["--disable-plugin-autoload", *(word for plugin in (*_PLUGINS, *_NEEDLESS) for word in ("-p", plugin))]
    return int(pytest.main([*settings, *arguments], plugins=list(plugins)))


def run_scenarios(places: list[Place], asked: Options, clusters: Pool, *, verbose: bool) -> int:
    if asked.timeout and asked.timeout.is_integer():  # a conftest.py may have a --timeout that takes no fraction
        asked.timeout = int(asked.timeout)
    look = ["-v" if verbose else "-q", "--no-header", "--tb=no", "-rN", "--disable-warnings"]
    workers = ["-p", "xdist.plugin"] if asked.jobs != 1 else []
    plugins = [_Lender(clusters), *([] if verbose else [Counting()])]
    status = call_pytest([*look, *workers, *asked.as_arguments(), *targets(places)], *plugins)
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise BadInput(_NOTHING)
    return Exit.BAD_USAGE if status == pytest.ExitCode.USAGE_ERROR else status


@dataclass(eq=False)
class _Lender:
    clusters: Pool

    def pytest_configure(self, config: pytest.Config) -> None:
        from quotaspec.fixtures.lifecycle import POOL  # pytest wants to be the first to import a plugin

        config.stash[POOL] = self.clusters


def checked_cases(places: list[Place], *arguments: str) -> list[Case]:
    collected = Collected([*arguments, *targets(places)])
    if collected.findings:
        print(printable("\n".join(collected.findings)))
        raise BadInput(f"{len(collected.findings)} file(s) must be mended")
    if not collected.items:
        raise BadInput(_NOTHING)
    return [item.case for item in collected.items]  # type: ignore[attr-defined]


class Collected:
    """The scenarios of some files, and what is wrong with the files."""

    def __init__(self, arguments: list[str]) -> None:
        self.items: list[pytest.Item] = []
        self.findings: list[str] = []
        status = call_pytest(["--collect-only", "-p", "no:terminal", *arguments, "--jobs=1"], self)
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and not self.findings:
            raise BadInput("the files could not be collected")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.items = session.items

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.findings.append(report.longreprtext)
