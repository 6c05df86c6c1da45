"""history.jsonl: Allure's own history, a line a night, with a note on each line of the runs that it came from."""

import json
from pathlib import Path

from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig
from quotaspec.model.results import FORMAT, WRONG, Result, Summary

NIGHTS_SHOWN = 30


class History:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._nights: list[Json] = []
        lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        self._older = lines[: -2 * NIGHTS_SHOWN]  # kept as they are, unread
        for number, line in enumerate(lines[len(self._older) :], len(self._older) + 1):
            try:
                night = json.loads(line)
                self._nights.append({**night, "timestamp": night["timestamp"]})
            except (ValueError, TypeError, KeyError):
                raise BadInput(f"{path}:{number} is not a night of history: mend or remove that line") from None

    def before(self, run: Summary) -> list[Json]:
        """The nights up to this one, which may have been rendered before."""
        return self._nights[: self._place(run)][-NIGHTS_SHOWN:]

    def newly_failing(self, run: Summary) -> list[Result]:
        """What is wrong now, and was not when it last ran on that kind of cluster and release."""
        last: Json = {}
        for night in self.before(run):
            last |= dig(night, "quotaspec", "verdicts") or {}
        return [result for result in run.having(*WRONG) if last.get(_key(result), "failed") not in WRONG]

    def record(self, run: Summary, night: Json) -> None:
        verdicts = {_key(result): result.verdict for result in run.scenarios}
        place = self._place(run)
        first_rendered = {"timestamp": self._nights[place]["timestamp"]} if place < len(self._nights) else {}
        note = {"format": FORMAT, "runs": run.runs, "verdicts": verdicts}
        others = [each for each in self._nights[place:] if not _shares_a_run(each, run)]
        self._nights[place:] = [{**night, **first_rendered, "quotaspec": note}, *others]
        part = self._path.with_suffix(".part")
        part.write_bytes(b"".join(self._older) + as_lines(self._nights).encode())
        part.replace(self._path)

    def _place(self, run: Summary) -> int:
        return next((at for at, night in enumerate(self._nights) if _shares_a_run(night, run)), len(self._nights))


def as_lines(nights: list[Json]) -> str:
    return "".join(json.dumps(night) + "\n" for night in nights)


def _shares_a_run(night: Json, run: Summary) -> bool:
    return not set(run.runs).isdisjoint(dig(night, "quotaspec", "runs") or ())


def _key(result: Result) -> str:
    return f"{result.environment}: {result.name}"
