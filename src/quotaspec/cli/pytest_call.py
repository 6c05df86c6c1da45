"""Calling pytest for the command line, untouched by the user's pytest settings and other plugins."""

import os
import re
from pathlib import Path

import pytest

from quotaspec import features
from quotaspec.model.errors import BadInput

_PLUGINS = ("pytest_bdd.plugin", "allure_pytest.plugin", "quotaspec.fixtures.plugin", "no:cacheprovider")


def root() -> Path:
    """The top of the user's project: conftest.py files are read from there down."""
    here = Path.cwd()
    return next(filter(_is_top, (here, *here.parents)), here)


def _is_top(folder: Path) -> bool:
    conftest = folder / "conftest.py"
    switches_us_on = conftest.is_file() and b"quotaspec.fixtures.plugin" in conftest.read_bytes()
    return switches_us_on or (folder / ".git").exists() or (folder / "pyproject.toml").exists()


def targets(paths: list[str]) -> list[str]:
    """pytest's arguments for the PATHs of a command."""
    arguments, places = [], []
    for name in paths or [str(features.FOLDER)]:
        match = None if Path(name).exists() else re.fullmatch(r"(.+):([1-9][0-9]*)", name)
        path = features.locate(match[1] if match else name).resolve()
        if not path.exists():
            hint = f": do you mean {name}.feature?" if Path(f"{name}.feature").exists() else ""
            raise BadInput(f"there is no file or folder {name}{hint}")
        if (path.is_file() or match) and path.suffix.lower() != ".feature":
            raise BadInput(f"{name} is not a .feature file")
        # pytest reads [ and :: in an argument as parts of a test's name.
        arguments.append(next(str(each) for each in (path, *path.parents) if not re.search(r"\[|::", str(each))))
        places.append(f"--only={path}:{match[2] if match else 0}")
    return [*dict.fromkeys(arguments), *places]


def call_pytest(arguments: list[str], *plugins: object) -> int:
    os.environ.pop("PYTEST_ADDOPTS", None)
    settings = ["-c", os.devnull, f"--rootdir={root()}", f"--confcutdir={root()}", "-o", "python_files=-"]
    settings += ["--disable-plugin-autoload", *(word for plugin in _PLUGINS for word in ("-p", plugin))]
    return int(pytest.main([*settings, *arguments], plugins=list(plugins)))


class Collected:
    """The scenarios of some files, and what is wrong with the files."""

    def __init__(self, arguments: list[str]) -> None:
        self.items: list[pytest.Item] = []
        self.findings: list[str] = []
        status = call_pytest(["--collect-only", "-p", "no:terminal", *arguments], self)
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and not self.findings:
            raise BadInput("the files could not be collected")

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        left_out = set(items)
        self.items = [item for item in self.items if item not in left_out]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.findings.append(report.longreprtext)
