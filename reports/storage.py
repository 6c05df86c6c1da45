"""summary.json, and writing files so that they are whole or not there."""

import contextlib
import json
import os
from pathlib import Path

from quotaspec.model.errors import BadInput, CannotStore
from quotaspec.model.results import Result, Summary

FORMAT = 2
SUMMARY = "summary.json"
JOURNAL = "verdicts.jsonl"  # the verdicts so far of a run that has not finished


def write_whole(files: dict[Path, bytes]) -> None:
    """All are written before any takes its place, so on a full disk none does."""
    parts = {path: path.with_name(f"{path.name}.part") for path in files}
    try:
        for path, part in parts.items():
            with part.open("wb") as file:
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
        for path, part in parts.items():
            part.replace(path)
    except OSError as error:
        raise CannotStore(f"cannot write {path}: {error.strerror}") from None
    finally:
        for part in parts.values():
            with contextlib.suppress(OSError):
                part.unlink(missing_ok=True)


def dump_summary(run: Summary) -> str:
    scenarios = [result.to_json() for result in run.scenarios]
    stored = {
        "format": FORMAT,
        "counts": run.counts(),
        "scenarios": scenarios,
        "problems": run.problems,
        "runs": run.runs,
        "down": run.down,
    }
    return json.dumps(stored, indent=1, ensure_ascii=False) + "\n"


def load_summary(folder: Path) -> Summary:
    path = folder / SUMMARY
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["format"] > FORMAT:
            raise BadInput(f"{path} is from a newer quotaspec: upgrade this one")
        scenarios = [*map(Result.from_json, stored["scenarios"])] or JournalReader(folder).results()
        return Summary(scenarios, stored["problems"], stored["runs"], stored.get("down", []))
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}. Name the --out folder of a run.") from None
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged, or was not written by quotaspec") from None


class JournalReader:
    """It reads each verdict once, however often it is asked."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._read: dict[bytes, Result] = {}

    def results(self) -> list[Result]:
        try:
            lines = self._path.read_bytes().splitlines()
        except FileNotFoundError:  # the run has yet to begin, or has just ended
            lines = list(self._read)
        for line in lines:
            with contextlib.suppress(ValueError):  # a kill or a full disk has cut it short
                self._read[line] = self._read.get(line) or Result.from_json(json.loads(line))
        return [self._read[line] for line in lines if line in self._read]
