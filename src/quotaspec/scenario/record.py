"""What happened in a scenario, for the reports."""

import time
from dataclasses import dataclass, field

from quotaspec.kube.redaction import Redactor
from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, name_of
from quotaspec.policy.counting import quota_status


@dataclass
class StepRecord:
    started: float = field(default_factory=time.time)
    exchanges: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Record:
    """Holds no value of a Secret. Text made from it still goes through the redactor."""

    def __init__(self) -> None:
        self.redactor = Redactor()
        self.steps: list[StepRecord] = []
        self.usage: list[tuple[float, str, Json]] = []  # when, which quota, what it showed

    def add(self, answer: Answer) -> None:
        sent, body = answer.sent, answer.body
        items = body.get("items") or [body]
        for item in items:
            item.get("metadata", {}).pop("managedFields", None)
        if "/secrets" in answer.path:
            sent, body = self.redactor.secret(sent), self.redactor.secret(body)
        elif "resourcequotas" in answer.path and answer.accepted:
            self._note_usage(items)
        if self.steps:
            exchange = {"request": f"{answer.method} {answer.path}", "sent": sent, "status": answer.status}
            self.steps[-1].exchanges.append({**exchange, "warnings": answer.warnings, "answer": body})

    def _note_usage(self, quotas: list[Json]) -> None:
        for quota in quotas:
            name, used = name_of(quota), isinstance(quota.get("status"), dict) and quota_status(quota).get("used")
            if used and used != next((last for _, known, last in reversed(self.usage) if known == name), None):
                self.usage.append((time.time(), name, used))
