"""A team's settings: [tool.quotaspec] in its pyproject.toml."""

import difflib
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NoReturn

from quotaspec.model.checks import Check
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import dig

FILE = "pyproject.toml"
_ABOUT_A_FINDING = ("check", "namespace", "object", "key", "cluster")


@dataclass(frozen=True)
class Acceptance:
    """Something wrong that the team knows of, and lives with."""

    reason: str
    patterns: dict[str, str]  # in which * stands for any text

    def covers(self, **facts: str) -> bool:
        return all(name in facts and fnmatchcase(facts[name], pattern) for name, pattern in self.patterns.items())


@dataclass
class Settings:
    accepted: list[Acceptance] = field(default_factory=list)

    def reason_to_accept(self, **facts: str) -> str:
        return next((each.reason for each in self.accepted if each.covers(**facts)), "")


def read_settings(folder: Path) -> Settings:
    """From the nearest pyproject.toml, at or above the folder."""
    path = next((each / FILE for each in (folder, *folder.parents) if (each / FILE).is_file()), None)
    return _Reader(path).settings() if path else Settings()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._text = path.read_text(encoding="utf-8-sig")
            self._table = dig(tomllib.loads(self._text), "tool", "quotaspec") or {}
        except (OSError, ValueError) as error:
            raise BadInput(f"{path}: {error}") from None

    def settings(self) -> Settings:
        self._check_keys(self._table, ["accept"], "quotaspec")
        entries = self._table.get("accept", [])
        if not isinstance(entries, list):
            self._refuse("accept", "write each as a table of its own, under [[tool.quotaspec.accept]]")
        return Settings([self._acceptance(each) for each in entries])

    def _acceptance(self, entry: Any) -> Acceptance:
        self._check_keys(entry, ["reason", *_ABOUT_A_FINDING], "accept")
        for key, value in entry.items():
            if not isinstance(value, str) or not value.strip():
                self._refuse(key, f"{key} must be some text, in quotes")
        if lacking := [key for key in ("check", "reason") if key not in entry]:
            self._refuse(next(iter(entry.values()), "accept"), f"an accepted finding needs a {lacking[0]}")
        if entry["check"] not in list(Check):
            self._refuse(entry["check"], f'there is no check "{entry["check"]}"{_nearest(entry["check"], list(Check))}')
        return Acceptance(entry["reason"], {key: value for key, value in entry.items() if key != "reason"})

    def _check_keys(self, table: Any, known: Collection[str], name: str) -> None:
        if not isinstance(table, dict):
            self._refuse(name, f"{name} must be a table")
        for key in table:
            if key not in known:
                self._refuse(key, f'there is no setting "{key}"{_nearest(key, known)}')

    def _refuse(self, word: str, problem: str) -> NoReturn:
        """tomllib keeps no line numbers, so the line is the first of our tables that has the word."""
        start = max(self._text.find("tool.quotaspec"), 0)
        found = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search(self._text, start)
        line = self._text.count("\n", 0, found.start() if found else start) + 1
        raise BadInput(f"{self._path}:{line}: {problem}")


def _nearest(word: str, known: Collection[str]) -> str:
    return f': do you mean "{difflib.get_close_matches(word, known, 1, 0)[0]}"?'
