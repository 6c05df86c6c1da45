"""quotaspec lint and run --list, which need no cluster."""

import argparse
from pathlib import Path

from quotaspec.cli.pytest_call import checked_cases
from quotaspec.features import BUILT_IN, FOLDER, display
from quotaspec.inputs.options import Options
from quotaspec.inputs.places import Place
from quotaspec.inputs.settings import read_settings
from quotaspec.model.results import Exit
from quotaspec.model.text import printable


def list_cases(places: list[Place], asked: Options) -> int:
    print(printable("\n".join(map(str, checked_cases(places, *asked.as_arguments())))))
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
