"""Our files among the Allure results, and what Allure is told of verdicts, problems and earlier nights."""

import hashlib
import json
import shutil
import time
import uuid
from collections import Counter
from pathlib import Path

from quotaspec.model.fields import Json
from quotaspec.model.results import Result, Summary, Verdict
from quotaspec.model.text import printable
from quotaspec.reports.history import Night
from quotaspec.reports.storage import write_whole

RESULTS = "allure-results"
PREFIX = "quotaspec-"
_PROBLEM = f"{PREFIX}problem-"
_STATUSES = {Verdict.KNOWN_BUG: "skipped", Verdict.FIXED: "passed", Verdict.INCONCLUSIVE: "broken"}


def status(verdict: Verdict, *, accepted: bool = False) -> str:
    return "skipped" if accepted else _STATUSES.get(verdict, verdict.value)


def own_files(folder: Path) -> list[Path]:
    return list((folder / RESULTS).glob(f"{PREFIX}*"))


def count_results(folder: Path) -> int:
    return sum(path.name.endswith("-result.json") and not path.name.startswith(_PROBLEM) for path in own_files(folder))


def write_problems(folder: Path, run: Summary) -> None:
    """A problem of the whole run is a broken test, so that no report of these results is all green."""
    for path in (folder / RESULTS).glob(f"{_PROBLEM}*"):
        path.unlink()
    now = int(time.time() * 1000)
    for number, problem in enumerate(map(printable, run.problems), 1):
        labels = {"epic": "The run", "feature": "Problems", "verdict": "problem"}
        stored = {
            **{"uuid": str(uuid.uuid4()), "name": problem.partition("\n")[0][:200], "fullName": problem[:200]},
            **{"status": "broken", "statusDetails": {"message": problem}, "start": now, "stop": now},
            "labels": [{"name": name, "value": value} for name, value in labels.items()],
        }
        write_whole(folder / RESULTS / f"{_PROBLEM}{number}-result.json", json.dumps(stored).encode())


def copy_results(source: Path, target: Path, renamed: dict[str, str]) -> None:
    """Copy another run's results. `renamed` gives the environments that now go by another name."""
    for path in own_files(source):
        if renamed and path.name.endswith("-result.json"):
            stored = json.loads(path.read_bytes())
            for each in (*stored.get("labels", ()), *stored.get("parameters", ())):
                if each["name"] == "cluster":
                    each["value"] = renamed.get(each["value"], each["value"])
            write_whole(target / RESULTS / path.name, json.dumps(stored).encode())
        elif not path.name.startswith(_PROBLEM):
            shutil.copyfile(path, target / RESULTS / path.name)


def stage(results: Path, scratch: Path) -> None:
    """Copy the results for rendering, with identities that we can compute, and so give a history to."""
    shutil.copytree(results, scratch)
    rounds: Counter[tuple[str, str]] = Counter()
    for path in scratch.glob(f"{PREFIX}*-result.json"):
        stored = json.loads(path.read_bytes())
        clusters = [each["value"] for each in stored.get("parameters", ()) if each["name"] == "cluster"]
        if not clusters:
            continue
        # Allure takes two results of one identity for retries, and shows only the last: perhaps the one that passed.
        identity = stored["fullName"], clusters[-1]
        stored["testCaseId"] = _case_id(stored["fullName"], rounds[identity])
        rounds[identity] += 1
        for each in stored["parameters"][:-1]:
            each["excluded"] = True
        path.write_text(json.dumps(stored))


def history_lines(nights: list[Night], run: Summary) -> str:
    """Our nights as Allure's history of tonight's results."""
    points = []
    for number, night in enumerate(nights):
        entries = [_history_entry(night, result) for result in run.scenarios]
        tests = {entry["historyId"]: entry for entry in entries if entry}
        known = sorted({key.partition(".")[0] for key in tests})
        point = {"uuid": str(uuid.UUID(int=number)), "name": "quotaspec", "timestamp": night.timestamp, "url": ""}
        points.append(json.dumps({**point, "knownTestCaseIds": known, "testResults": tests, "metrics": {}}) + "\n")
    return "".join(points)


def _history_entry(night: Night, result: Result) -> Json | None:
    past = night.past(result)
    if past is None:
        return None
    # As Allure 3 derives it from a result's testCaseId and from those of its parameters that are not excluded.
    history_id = f"{_md5(_case_id(result.full_name, 0))}.{_md5(f'cluster:{result.environment}')}"
    duration = int(past.seconds * 1000)
    return {
        **{"id": _md5(f"{history_id} {night.timestamp}"), "historyId": history_id, "url": "", "reportLinks": []},
        **{"name": result.scenario, "fullName": result.full_name, "message": past.message or None},
        **{"start": night.timestamp, "stop": night.timestamp + duration, "duration": duration},
        "status": status(past.verdict, accepted=past.accepted),
    }


def _case_id(full_name: str, round_: int) -> str:
    return _md5(f"{full_name} {round_}")


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()
