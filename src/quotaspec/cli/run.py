"""quotaspec run, and quotaspec lint, which is its first half."""

import argparse

import pytest

from quotaspec.cli.pytest_call import Collected, call_pytest, targets
from quotaspec.inputs.options import Options
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Exit
from quotaspec.model.text import printable

_NOTHING = "no scenario was chosen: check the paths, lines and tags (@slow scenarios need --slow)"


def run(options: argparse.Namespace) -> int:
    asked = Options.read(options)
    asked.check_together()
    if asked.timeout and asked.timeout.is_integer():  # a conftest.py may have a --timeout that takes no fraction
        asked.timeout = int(asked.timeout)
    look = ["-v" if options.verbose else "-q", "--no-header", "--tb=no", "-rN", "--disable-warnings"]
    workers = ["-p", "xdist.plugin"] if (options.jobs or 1) > 1 else []
    status = call_pytest([*look, *workers, *asked.as_arguments(), *targets(options.paths)])
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise BadInput(_NOTHING)
    return Exit.BAD_USAGE if status == pytest.ExitCode.USAGE_ERROR else status


def lint(options: argparse.Namespace) -> int:
    items = checked_items(options.paths, "--slow")
    subject = ", ".join(options.paths) or "the built-in suite (give a PATH to check your own files)"
    print(f"No findings in {subject}: {len(items)} scenario(s).")
    return 0


def checked_items(paths: list[str], *arguments: str) -> list[pytest.Item]:
    collected = Collected([*arguments, *targets(paths)])
    if collected.findings:
        print(printable("\n".join(collected.findings)))
        raise BadInput(f"{len(collected.findings)} file(s) must be mended")
    if not collected.items:
        raise BadInput(_NOTHING)
    return collected.items
