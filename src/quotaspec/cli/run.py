"""quotaspec run, and quotaspec lint, which is its first half."""

import argparse
from pathlib import Path

import pytest

from quotaspec.cli.fleet import Fleet
from quotaspec.cli.pytest_call import NOTHING, call_pytest, checked_cases, targets
from quotaspec.clusters import pool
from quotaspec.features import BUILT_IN, FOLDER, display
from quotaspec.fixtures.progress import Counting
from quotaspec.inputs.options import ALL, Options
from quotaspec.inputs.settings import read_settings
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Exit
from quotaspec.model.text import printable


def run(arguments: argparse.Namespace) -> int:
    asked, settings = Options.read(arguments), read_settings(Path.cwd())
    if asked.on is not None:
        fleet, [name, *others] = Fleet(settings, asked, arguments.paths), settings.names(asked.on)
        if others or asked.on == ALL or fleet.audits(name):
            return _list_fleet(fleet) if arguments.list else fleet.run()
    options = settings.complete(asked)
    places = settings.places(arguments.paths, options.on)
    if arguments.list:
        print(printable("\n".join(map(str, checked_cases(places, *asked.as_arguments())))))
        return Exit.WELL
    pool.check_choice(options)
    if asked.timeout and asked.timeout.is_integer():  # a conftest.py may have a --timeout that takes no fraction
        asked.timeout = int(asked.timeout)
    look = ["-v" if arguments.verbose else "-q", "--no-header", "--tb=no", "-rN", "--disable-warnings"]
    workers = ["-p", "xdist.plugin"] if (options.jobs or 1) > 1 else []
    counting = [] if arguments.verbose else [Counting()]
    status = call_pytest([*look, *workers, *asked.as_arguments(), *targets(places)], *counting)
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise BadInput(NOTHING)
    return Exit.BAD_USAGE if status == pytest.ExitCode.USAGE_ERROR else status


def _list_fleet(fleet: Fleet) -> int:
    for name, lines in fleet.chosen().items():
        heading = f"{name}: {len(lines)} scenario(s){', and an audit' if fleet.audits(name) else ''}"
        print(printable("\n  ".join([heading, *lines])))
    return Exit.WELL


def lint(arguments: argparse.Namespace) -> int:
    settings = read_settings(Path.cwd())
    named = (settings.places(arguments.paths, name) for name in (None, *settings.clusters))
    places = list(dict.fromkeys(place for each in named for place in each))
    cases = checked_cases(places, "--slow", "--tags=")
    subject = ", ".join(
        arguments.paths or (BUILT_IN if place.path == FOLDER else display(place.path) for place in places)
    )
    subject = subject or "the built-in suite (give a PATH to check your own files)"
    print(f"No findings in {subject}: {len(cases)} scenario(s).")
    return Exit.WELL
