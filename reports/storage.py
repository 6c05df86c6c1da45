"""summary.json, and writing a file so that it is whole or not there."""

import contextlib
import json
import os
from pathlib import Path

from quotaspec.model.errors import BadInput, CannotStore
from quotaspec.model.fields import Json
from quotaspec.model.results import Result, Summary

FORMAT = 2
SUMMARY = "summary.json"
JOURNAL = "verdicts.jsonl"  # the verdicts so far of a run that has not finished


def write_whole(path: Path, data: bytes) -> None:
    part = path.with_name(f"{path.name}.part")
    try:
        with part.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        part.replace(path)
    except OSError as error:
        raise CannotStore(f"cannot write {path}: {error.strerror}") from None
    finally:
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
    }
    return json.dumps(stored, indent=1, ensure_ascii=False) + "\n"


def load_summary(folder: Path) -> Summary:
    path = folder / SUMMARY
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["format"] > FORMAT:
            raise BadInput(f"{path} is from a newer quotaspec: upgrade this one")
        scenarios = stored["scenarios"] or _journal(folder / JOURNAL)
        return Summary([Result.from_json(each) for each in scenarios], stored["problems"], stored["runs"])
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}. Name the --out folder of a run.") from None
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged, or was not written by quotaspec") from None


def _journal(path: Path) -> list[Json]:
    """A kill may have cut its last line short."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith(b"\n")]
