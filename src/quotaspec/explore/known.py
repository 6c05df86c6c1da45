"""The causes that a scenario already tells of, by its @cause tags."""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gherkin.errors import ParserError
from gherkin.parser import Parser
from gherkin.pickles.compiler import Compiler
from packaging.version import Version

from quotaspec.inputs.files import read_feature
from quotaspec.inputs.tags import Tags
from quotaspec.model.errors import BadInput

_TAG = "cause:"


def known_causes(files: Iterable[Path], release: Version) -> dict[str, Path]:
    """On a release that its scenario calls sound, a cause has come back, and that is news."""
    known: dict[str, Path] = {}
    for path in files:
        with contextlib.suppress(BadInput, ParserError):  # lint says what is wrong with it
            text = read_feature(path)
            document: Any = {**Parser().parse(text), "uri": str(path)} if f"@{_TAG}" in text else {}
            for scenario in Compiler().compile(document):
                tags = Tags.read(each["name"][1:] for each in scenario["tags"])
                if tags.is_broken_in(release):
                    known |= {name.removeprefix(_TAG): path for name in tags.names if name.startswith(_TAG)}
    return known
