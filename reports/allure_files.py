"""Our files among the Allure results. Each function takes the folder that holds those."""

import hashlib
import html
import json
import re
import shutil
import time
import uuid
from pathlib import Path

from quotaspec.model.fields import Json
from quotaspec.model.results import Result, Verdict
from quotaspec.model.text import printable

RESULTS = "allure-results"
PREFIX = "quotaspec-"
_PROBLEM = f"{PREFIX}problem-"
_STATUSES = {
    Verdict.KNOWN_BUG: "skipped",
    Verdict.NOT_SHOWN: "skipped",
    Verdict.FIXED: "passed",
    Verdict.INCONCLUSIVE: "broken",
}


def status(verdict: Verdict, *, accepted: bool = False) -> str:
    return "skipped" if accepted else _STATUSES.get(verdict, verdict.value)


def identity(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode(errors="replace")).hexdigest()[:32]


def labelled(labels: dict[str, str]) -> list[Json]:
    return [{"name": name, "value": value} for name, value in labels.items()]


def problem_files(folder: Path) -> list[Path]:
    return list(folder.glob(f"{_PROBLEM}*"))


def scenario_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob(f"{PREFIX}*") if not path.name.startswith(_PROBLEM))


def read_results(folder: Path) -> dict[Path, Json]:
    """Those of scenarios, but for any that 0.1.0 left half written."""
    results = {}
    for path in scenario_files(folder):
        try:
            if path.name.endswith("-result.json"):
                results[path] = json.loads(path.read_bytes())
        except ValueError:
            continue
    return results


def are_whole(folder: Path, count: int) -> bool:
    """Whether that many scenarios have a result. A write that failed leaves allure-pytest's temporary file."""
    names = [path.name for path in scenario_files(folder)]
    written = sum(name.endswith("-result.json") for name in names)
    return written >= count and not any(name.endswith(".tmp") for name in names)


def problem_results(folder: Path, problems: list[str]) -> dict[Path, bytes]:
    """A problem of the whole run is a failed test, so that every report of these results shows red."""
    now = int(time.time() * 1000)
    files = {}
    for number, problem in enumerate(map(printable, problems), 1):
        stored = {
            **{"uuid": str(uuid.uuid4()), "name": problem.partition("\n")[0][:200], "fullName": problem[:200]},
            **{"status": "failed", "statusDetails": {"message": problem}, "start": now, "stop": now},
            **{"testCaseId": identity(problem), "historyId": identity(problem)},
            "labels": labelled({"epic": "The run", "feature": "Problems", "verdict": "problem"}),
        }
        files[folder / f"{_PROBLEM}{number}-result.json"] = json.dumps(stored).encode()
    return files


def bare(result: Result) -> Json:
    """For a finding, or a verdict whose Allure result was lost. Left out, it could leave the report green."""
    labels = {"epic": Path(result.file).parent.name or "features", "feature": result.file}
    labels |= {"verdict": result.verdict.value, "cluster": result.environment, "file": result.place}
    absent = "The steps and attachments of this scenario were not stored."
    return {
        **{"name": printable(result.scenario), "fullName": result.full_name},
        **{"labels": labelled(labels), "parameters": labelled({"cluster": result.environment})},
        "status": status(result.verdict, accepted=bool(result.accepted)),
        "statusDetails": {"message": "\n\n".join(filter(None, [result.accepted, result.step, result.message]))},
        "descriptionHtml": f"<p>{html.escape(f'Rerun: {result.rerun}' if result.is_of_audit else absent)}</p>",
    }


def write_results(folder: Path, results: list[Result]) -> None:
    """For results that no test has written."""
    now = int(time.time() * 1000)
    for result in results:
        ids = {"uuid": str(uuid.uuid4()), "historyId": identity(result.full_name, result.environment)}
        stored = {**bare(result), **ids, "testCaseId": identity(result.full_name), "start": now, "stop": now}
        (folder / f"{PREFIX}{ids['uuid']}-result.json").write_text(json.dumps(stored))


def make_room(folder: Path) -> None:
    """On a full disk, give up what is least missed: the attachments of scenarios that passed, and cut files."""
    studied = json.dumps([each for each in read_results(folder).values() if each.get("status") != "passed"])
    needed = set(re.findall(r'"source": "([^"]+)"', studied))
    for path in scenario_files(folder):
        if not path.name.endswith("-result.json") and path.name not in needed:
            path.unlink()


def copy_results(source: Path, target: Path, renamed: dict[str, str]) -> None:
    """Copy another run's results. `renamed` gives the environments that now go by another name."""
    for path in scenario_files(source):
        shutil.copyfile(path, target / path.name)
    for path, stored in (read_results(source) if renamed else {}).items():
        for each in (*stored.get("labels", ()), *stored.get("parameters", ())):
            if each["name"] == "cluster" and each["value"] in renamed:
                each["value"] = renamed[each["value"]]
                stored["historyId"] = identity(stored["historyId"], each["value"])
        (target / path.name).write_text(json.dumps(stored))
