"""What happened in a scenario, for the reports."""

import itertools
import json
import re
import time
from dataclasses import dataclass, field
from typing import Any

from quotaspec.kube.redaction import Redactor
from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, maps_in, name_of
from quotaspec.model.labels import NAMESPACE_NAME
from quotaspec.model.quantity import quantity
from quotaspec.model.quotas import quota_status, quota_usage
from quotaspec.policy.counting import COUNT_PROBE

_LONGEST_BODY = 600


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
    judged: Answer | None = None  # the answer to an earlier step, if this one is about that


@dataclass(frozen=True)
class Reading:
    time: float
    quota: str
    used: dict[str, str]
    hard: dict[str, str]


class Record:
    """Holds no value of a Secret. Text made from it still goes through the redactor."""

    def __init__(self) -> None:
        self.redactor = Redactor()
        self.opening = StepRecord()  # what comes before the first step
        self.steps: list[StepRecord] = []
        self.usage: list[Reading] = []
        self.refusals: list[Answer] = []
        self._last_usage: dict[str, Json] = {}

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
            self.note_usage([] if "dryRun" in answer.path else items)
        sent, body = self.redactor.exchange(answer)
        self.step.exchanges.append(
            Exchange(f"{answer.method} {answer.path}", sent, answer.status, answer.warnings, body)
        )

    def telling_request(self) -> str:
        """The one whose answer the current step judged, or else its last."""
        if answer := self.step.judged:
            request, status, sent = f"{answer.method} {answer.path}", answer.status, self.redactor.exchange(answer)[0]
        elif self.step.exchanges:
            last = self.step.exchanges[-1]
            request, status, sent = last.request, last.status, last.sent
        else:
            return ""
        body = "" if sent is None else self.redactor.text(json.dumps(sent, ensure_ascii=False))
        cut = f"{body[:_LONGEST_BODY]}…" if body[_LONGEST_BODY:] else body
        return self.redactor.text(f"{request} got {status}\n{cut}".strip())

    def has_key(self, key: str) -> bool:
        """Whether any object that was sent or seen has had this key."""
        bodies = ([each.sent, each.answer] for step in self.steps for each in step.exchanges)
        return any(key in part for body in bodies for part in maps_in(body))

    def has_fallen(self, keys: list[str]) -> bool:
        """Whether the usage of any of these keys was seen to fall."""
        series = ([each.used[key] for each in self.usage if key in each.used] for key in keys)
        return any(quantity(after) < quantity(before) for each in series for before, after in itertools.pairwise(each))

    def note_usage(self, quotas: list[Json]) -> None:
        for quota in quotas:
            if not isinstance(quota.get("status"), dict) or name_of(quota) == COUNT_PROBE:
                continue
            name, status = re.sub(rf"^{NAMESPACE_NAME}-", "", name_of(quota)), quota_status(quota)
            if project := re.fullmatch(rf"{NAMESPACE_NAME}-(?P<own>.+)", quota["metadata"].get("namespace", "")):
                name = f"{project['own']}/{name}"
            if quota_usage(quota) and status != self._last_usage.get(name):
                self._last_usage[name] = status
                self.usage.append(Reading(time.time(), name, quota_usage(quota), status.get("hard") or {}))
