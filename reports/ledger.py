"""quotaspec-files.json, which tells the files that a run wrote from a user's own."""

import hashlib
import itertools
import json
import re
from pathlib import Path

from quotaspec.model.errors import BadInput
from quotaspec.reports.storage import SUMMARY, write_whole

# Each file that a run may replace, and how it begins.
FILES = {
    SUMMARY: rb'\{\n "format": \d+,\n "counts"',
    "junit.xml": rb'<\?xml [^>]*>\n<testsuites name="quotaspec"',
    "summary.md": rb"## quotaspec: ",
    "index.html": rb"<!DOCTYPE html>.*<title> *quotaspec on ",
    "summary.html": rb"<!DOCTYPE html>.*<title>quotaspec: ",
    "matrix.html": rb"<!DOCTYPE html>.*<title>quotaspec: ",
    "matrix.md": rb"## quotaspec: |# Quotas and limits, by release\n\nWritten by `quotaspec matrix`",
    "proofs.md": rb"# Proofs\n\nWritten by `quotaspec prove`",
}


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / "quotaspec-files.json"  # not hidden, since CI systems leave such files out of artifacts
        try:
            self._digests = {name: str(digests) for name, digests in json.loads(self._path.read_bytes()).items()}
        except (FileNotFoundError, ValueError, AttributeError):  # 0.1.0 could leave it half written
            self._digests = {}

    def claim(self, known: tuple[str, ...]) -> list[str]:
        """Make sure that every file may be replaced, as the known ones may. Says which had to be moved for that."""
        contents = {name: self._read(name) for name in FILES if name not in known}
        unlisted = [name for name, data in contents.items() if _digest(data) not in self._digests.get(name, "")]
        for name in unlisted:
            if not self._may_be_left_over(name, contents[name]):
                raise BadInput(f"{self._folder / name} is not as quotaspec wrote it: move it, or choose another --out")
        return [f"{name} was half written or unlisted, and is now {self._move_aside(name)}" for name in unlisted]

    def expect(self, contents: dict[str, bytes]) -> None:
        """Note each file's old and new content before one replaces the other, so that a kill leaves this right."""
        self._digests |= {name: f"{_digest(self._read(name))} {_digest(data)}" for name, data in contents.items()}
        write_whole({self._path: json.dumps(self._digests).encode()})

    def _may_be_left_over(self, name: str, data: bytes) -> bool:
        """0.1.0 wrote a file in place and listed its one digest afterwards, so it could leave it cut or unlisted."""
        listed = self._digests.get(name, "")
        edited = " " in listed or (listed and name.endswith(".md") and data.endswith(b"\n"))
        return not edited and bool(re.match(FILES[name], data[:4096], re.S))

    def _move_aside(self, name: str) -> str:
        """It only looks like ours, so it is kept."""
        names = (f"{name}.old{number or ''}" for number in itertools.count())
        free = next(each for each in names if not (self._folder / each).exists())
        return (self._folder / name).rename(self._folder / free).name

    def _read(self, name: str) -> bytes:
        path = self._folder / name
        return path.read_bytes() if path.exists() else b""


def _digest(data: bytes) -> str:
    """Empty for a file that is absent or empty, which nobody can miss."""
    return hashlib.sha256(data).hexdigest() if data else ""
