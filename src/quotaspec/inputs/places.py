"""A place names scenarios: a folder, a file, FILE:LINE, or pytest's FILE::TITLE."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from quotaspec import features
from quotaspec.model.errors import BadInput

_NARROWED = re.compile(r"(?P<file>.+?\.feature)::(?P<title>.+)|(?P<path>.+):(?P<line>[1-9][0-9]*)", re.I | re.S)


@dataclass(frozen=True)
class Place:
    path: Path  # resolved
    line: int = 0
    title: str = ""

    @classmethod
    def read(cls, name: str, folder: Path = Path()) -> Self:
        match = _NARROWED.fullmatch(name)
        if match and not match["title"] and (folder / name).exists():
            match = None
        written = (match["file"] or match["path"]) if match else name
        path = features.locate(written, folder).resolve()
        if not path.exists():
            hint = f": do you mean {written}.feature?" if (folder / f"{written}.feature").exists() else ""
            raise BadInput(f"there is no file or folder {written}{hint}")
        if (path.is_file() or match) and path.suffix.lower() != ".feature":
            raise BadInput(f"{name} is not a .feature file")
        return cls(path, int(match["line"] or 0), match["title"] or "") if match else cls(path)

    def __str__(self) -> str:
        return (
            f"{self.path}::{self.title}" if self.title else f"{self.path}:{self.line}" if self.line else str(self.path)
        )

    @property
    def is_whole(self) -> bool:
        return not (self.line or self.title)

    @property
    def for_pytest(self) -> str:
        """pytest reads [ and :: in an argument as parts of a test's name, so it may have to be given a folder above."""
        return next(str(each) for each in (self.path, *self.path.parents) if not re.search(r"\[|::", str(each)))

    def holds(self, path: Path) -> bool:
        """A link inside a place may lead anywhere."""
        return path.is_relative_to(self.path) or path.resolve().is_relative_to(self.path)
