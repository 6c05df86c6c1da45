"""history.jsonl: a line for each night, with the verdicts of each cluster."""

import functools
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig
from quotaspec.model.results import RED, Provider, Result, Summary, Verdict, worst_last
from quotaspec.reports.storage import FORMAT

HISTORY = "history.jsonl"
NIGHTS_SHOWN = 30
_LONGEST_MESSAGE = 500


@dataclass
class Past:
    """How a scenario ended on one night."""

    verdict: Verdict
    message: str = ""
    seconds: float = 0
    accepted: bool = False


@dataclass
class ClusterNight:
    name: str
    kubernetes: str
    fault: str | None
    scenarios: dict[str, Past] = field(default_factory=dict)

    @property
    def environment(self) -> tuple[str, str, str | None]:
        return self.name, self.kubernetes, self.fault

    def past(self, result: Result) -> Past:
        return self.scenarios[scenario_key(result.full_name)]


@dataclass
class Night:
    timestamp: int  # in milliseconds
    runs: list[str]
    clusters: list[ClusterNight]
    line: bytes  # as it is stored

    def cluster_of(self, result: Result) -> ClusterNight | None:
        """The one of that name that ran the scenario, whatever its release; of several, the one most like it."""
        key = scenario_key(result.full_name)
        names = [result.name, *([Provider.EXISTING] if result.cluster is Provider.EXISTING else [])]  # as in format 1
        having = [each for each in self.clusters if each.name in names and key in each.scenarios]

        def unlikeness(each: ClusterNight) -> tuple[int, int, int, bool]:
            theirs, ours = _version(each.kubernetes), _version(result.kubernetes)
            gaps = abs(theirs.minor - ours.minor), abs(theirs.micro - ours.micro)
            return names.index(each.name), *gaps, each.fault != result.fault

        return min(having, key=unlikeness, default=None)


_version = functools.cache(Version)


@functools.cache
def scenario_key(full_name: str) -> str:
    """A built-in scenario keeps its history when its report turns out to be by design, and its file moves."""
    return re.sub(r"^features/(bugs|behaviour)/", "features/", full_name)


class History:
    def __init__(self, path: Path) -> None:
        self._path, self._now = path, int(time.time() * 1000)
        numbered = enumerate(_without_cut_end(path.read_bytes()).splitlines() if path.exists() else [], 1)
        lines = [(number, line) for number, line in numbered if line.strip()]
        self._older = [line for _, line in lines[: -2 * NIGHTS_SHOWN]]  # kept as they are, unread
        self._nights = [self._read(number, line) for number, line in lines[len(self._older) :]]

    def before(self, run: Summary) -> list[Night]:
        """The nights up to this one, which may have been recorded before."""
        return self._nights[: self._place(run)][-NIGHTS_SHOWN:]

    def timestamp(self, run: Summary) -> int:
        return next((night.timestamp for night in self._nights if _shares_a_run(night, run)), self._now)

    def standing(self, name: str) -> list[str]:
        """The full names of what was red on that cluster when it was last looked at."""
        clusters = [cluster for night in self._nights for cluster in night.clusters if cluster.name == name]
        last = {key: past for cluster in clusters for key, past in cluster.scenarios.items()}
        return [key for key, past in last.items() if past.verdict in RED]

    def with_night(self, run: Summary) -> dict[Path, bytes]:
        """The file to write, with the run as a night. If it shares a run with a night that is there, it joins that."""
        if not run.scenarios:
            return {}
        place = self._place(run)
        same = [night for night in self._nights if _shares_a_run(night, run)]
        recorded = [each for night in same for each in night.runs]
        before, now = [cluster for night in same for cluster in night.clusters], list(_clusters(run))
        clusters: dict[object, ClusterNight] = {}
        # Merged again without the others, a cluster that was numbered to keep it apart has the name of the first.
        for each in [*now, *before] if set(run.runs) <= set(recorded) else [*before, *now]:
            clusters.setdefault(each.environment, ClusterNight(*each.environment)).scenarios |= each.scenarios
        runs = list(dict.fromkeys([*recorded, *run.runs]))
        night = Night(self.timestamp(run), runs, list(clusters.values()), b"")
        night.line = same[0].line if len(same) == 1 and _verdicts(same[0]) == _verdicts(night) else _line(night)
        nights = [*self._nights[:place], night, *(each for each in self._nights[place:] if each not in same)]
        return {self._path: b"".join(line + b"\n" for line in (*self._older, *(each.line for each in nights)))}

    def _place(self, run: Summary) -> int:
        return next((at for at, night in enumerate(self._nights) if _shares_a_run(night, run)), len(self._nights))

    def _read(self, number: int, line: bytes) -> Night:
        try:
            stored = json.loads(line)
            note = stored.get("quotaspec") or {"format": 1, "runs": [], "verdicts": {}}
            if note["format"] > FORMAT:
                raise BadInput(f"{self._path}:{number} is from a newer quotaspec: upgrade this one")
            clusters = _from_format_1(stored, note) if note["format"] == 1 else map(_from_json, note["clusters"])
            return Night(stored["timestamp"], note["runs"], list(clusters), line)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise BadInput(f"{self._path}:{number} is not a night of history: mend or remove that line") from None


def _without_cut_end(data: bytes) -> bytes:
    """A copy onto a full disk cuts the last night short. That must not cost the others, and every later run."""
    whole, _, last = data.rpartition(b"\n")
    try:
        json.loads(last)
    except ValueError:
        if last.startswith((b'{"uuid"', b'{"timestamp"')):
            return whole
    return data


def _shares_a_run(night: Night, run: Summary) -> bool:
    return not set(run.runs).isdisjoint(night.runs)


def _verdicts(night: Night) -> object:
    scenarios = {
        (each.environment, key): past.verdict for each in night.clusters for key, past in each.scenarios.items()
    }
    return set(night.runs), scenarios


def _clusters(run: Summary) -> Iterator[ClusterNight]:
    for result in worst_last(run.scenarios):
        past = Past(result.verdict, result.message[:_LONGEST_MESSAGE], result.seconds, bool(result.accepted))
        yield ClusterNight(result.name, result.kubernetes, result.fault, {scenario_key(result.full_name): past})


def _line(night: Night) -> bytes:
    clusters = [
        {
            **vars(each),
            "scenarios": {key: {k: v for k, v in vars(past).items() if v} for key, past in each.scenarios.items()},
        }
        for each in night.clusters
    ]
    note = {"format": FORMAT, "runs": night.runs, "clusters": clusters}
    return json.dumps({"timestamp": night.timestamp, "quotaspec": note}).encode()


def _from_json(stored: Json) -> ClusterNight:
    scenarios = {
        key: Past(**{**past, "verdict": Verdict(past["verdict"])}) for key, past in stored["scenarios"].items()
    }
    return ClusterNight(stored["name"], stored["kubernetes"], stored["fault"], scenarios)


def _from_format_1(stored: Json, note: Json) -> list[ClusterNight]:
    """That was Allure's own line, with the verdicts under keys such as "local 1.34.3: FILE: SCENARIO"."""
    details = {
        f"{label['value']}: {each.get('fullName')}": each
        for each in (stored.get("testResults") or {}).values()
        for label in each.get("labels") or ()
        if label["name"] == "cluster"
    }
    clusters: dict[str, ClusterNight] = {}
    for key, verdict in note["verdicts"].items():
        environment, _, full_name = key.partition(": ")
        name, kubernetes, *fault = environment.split()
        past = Past(Verdict(verdict), dig(details, key, "message") or "", (dig(details, key, "duration") or 0) / 1000)
        cluster = clusters.setdefault(environment, ClusterNight(name, kubernetes, fault[0] if fault else None))
        cluster.scenarios[scenario_key(full_name)] = past
    return list(clusters.values())
