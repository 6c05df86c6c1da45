"""What happened in a scenario, for the reports."""

import itertools
import time
from dataclasses import dataclass, field
from typing import Any

from quotaspec.kube.redaction import Redactor
from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, maps_in, name_of
from quotaspec.model.quantity import quantity
from quotaspec.model.quotas import quota_usage


@dataclass(frozen=True)
class Exchange:
    request: str
    sent: Any
    status: int
    warnings: list[str]
    answer: Json


@dataclass
class StepRecord:
    started: float = field(default_factory=time.time)
    exchanges: list[Exchange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    attachments: list[tuple[str, str, str]] = field(default_factory=list)  # title, text and media type


@dataclass(frozen=True)
class Reading:
    time: float
    quota: str
    used: dict[str, str]


class Record:
    """Holds no value of a Secret. Text made from it still goes through the redactor."""

    def __init__(self) -> None:
        self.redactor = Redactor()
        self.opening = StepRecord()  # what comes before the first step
        self.steps: list[StepRecord] = []
        self.usage: list[Reading] = []
        self.refusals: list[Answer] = []
        self._last_usage: dict[str, dict[str, str]] = {}

    @property
    def step(self) -> StepRecord:
        return self.steps[-1] if self.steps else self.opening

    def add(self, answer: Answer) -> None:
        items = answer.body.get("items") or [answer.body]
        for item in items:
            item.get("metadata", {}).pop("managedFields", None)
        if answer.refused:
            self.refusals.append(answer)
        elif "resourcequotas" in answer.path and answer.accepted:
            self._note_usage(items)
        sent, body = self.redactor.exchange(answer)
        self.step.exchanges.append(
            Exchange(f"{answer.method} {answer.path}", sent, answer.status, answer.warnings, body)
        )

    def has_key(self, key: str) -> bool:
        """Whether any object that was sent or seen has had this key."""
        bodies = ([each.sent, each.answer] for step in self.steps for each in step.exchanges)
        return any(key in part for body in bodies for part in maps_in(body))

    def has_fallen(self, keys: list[str]) -> bool:
        """Whether the usage of any of these keys was seen to fall."""
        series = ([each.used[key] for each in self.usage if key in each.used] for key in keys)
        return any(quantity(after) < quantity(before) for each in series for before, after in itertools.pairwise(each))

    def _note_usage(self, quotas: list[Json]) -> None:
        for quota in quotas:
            name, used = name_of(quota), isinstance(quota.get("status"), dict) and quota_usage(quota)
            if used and used != self._last_usage.get(name):
                self._last_usage[name] = used
                self.usage.append(Reading(time.time(), name, used))
