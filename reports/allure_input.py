"""What Allure renders: a result for every verdict, each with an identity of its own and with our history."""

import hashlib
import json
import shutil
import uuid
from collections import Counter, defaultdict
from pathlib import Path

from quotaspec.model.fields import Json
from quotaspec.model.results import Result, Summary, Verdict
from quotaspec.reports import allure_files
from quotaspec.reports.allure_files import PREFIX, labelled, status
from quotaspec.reports.history import History, Night
from quotaspec.reports.news import News


def stage(results: Path, scratch: Path, run: Summary, history: History, news: News) -> None:
    """Write results/ and history.jsonl there."""
    staged = scratch / "results"
    shutil.copytree(results, staged, ignore=shutil.ignore_patterns("*.tmp", "*.part"))
    stored = defaultdict(list)
    for each in allure_files.read_results(staged).values():
        stored[each["fullName"], _label(each, "cluster"), _label(each, "verdict")].append(each)
    for path in allure_files.scenario_files(staged):
        if path.name.endswith("-result.json"):
            path.unlink()

    newly_failing = set(map(id, news.newly_red))
    cases = _with_case_ids(run)
    for number, (case_id, result) in enumerate(cases):
        found = stored[result.full_name, result.environment, result.verdict.value]
        shown = found.pop() if found else allure_files.bare(result)
        shown |= {"uuid": _uuid(case_id, result), "testCaseId": case_id}
        for parameter in shown["parameters"][:-1]:  # the last is the cluster
            parameter["excluded"] = True
        if id(result) in newly_failing:  # Allure's own idea of that differs from the terminal's
            shown["labels"] += labelled({"change": "newly failing"})
        if result.verdict is Verdict.KNOWN_BUG:  # a group of their own on the front page
            shown["labels"] = [each for each in shown["labels"] if each["name"] != "epic"]
            shown["labels"] += labelled({"epic": "Known bugs"})
        (staged / f"{PREFIX}{number}-result.json").write_text(json.dumps(shown))
    points = (_history_point(number, night, cases) for number, night in enumerate(history.before(run)))
    (scratch / "history.jsonl").write_text("".join(json.dumps(point) + "\n" for point in points))


def addresses(run: Summary) -> dict[int, str]:
    """By the id() of each result, what follows the # in the address of its page."""
    return {id(result): _md5(_uuid(case_id, result)) for case_id, result in _with_case_ids(run)}


def _uuid(case_id: str, result: Result) -> str:
    return _md5(f"{case_id} {result.environment}")


def _label(stored: Json, name: str) -> str | None:
    return next((each["value"] for each in stored["labels"] if each["name"] == name), None)


def _with_case_ids(run: Summary) -> list[tuple[str, Result]]:
    """Allure takes two results of one identity for retries, and shows only the last: perhaps the one that passed."""
    rounds: Counter[tuple[str, str]] = Counter()
    cases = []
    for result in run.scenarios:
        rounds[key := (result.full_name, result.environment)] += 1
        cases.append((_md5(f"{result.full_name} {rounds[key]}"), result))
    return cases


def _history_point(number: int, night: Night, cases: list[tuple[str, Result]]) -> Json:
    entries = filter(None, (_history_entry(night, case_id, result) for case_id, result in cases))
    tests = {entry["historyId"]: entry for entry in entries}
    return {
        **{"uuid": str(uuid.UUID(int=number)), "name": "quotaspec", "timestamp": night.timestamp, "url": ""},
        **{"knownTestCaseIds": sorted({key.partition(".")[0] for key in tests}), "testResults": tests, "metrics": {}},
    }


def _history_entry(night: Night, case_id: str, result: Result) -> Json | None:
    cluster = night.cluster_of(result)
    if cluster is None:
        return None
    past = cluster.past(result)
    # As Allure 3 derives it from a result's testCaseId and from those of its parameters that are not excluded.
    history_id = f"{_md5(case_id)}.{_md5(f'cluster:{result.environment}')}"
    duration = int(past.seconds * 1000)
    return {
        **{"id": f"{history_id}.{night.timestamp}", "historyId": history_id, "url": "", "reportLinks": []},
        **{"name": result.scenario, "fullName": result.full_name, "message": past.message or None},
        **{"start": night.timestamp, "stop": night.timestamp + duration, "duration": duration},
        "status": status(past.verdict, accepted=past.accepted),
    }


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()
