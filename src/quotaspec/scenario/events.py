"""Telling the events that a scenario's last writes caused from those of earlier steps."""

from dataclasses import dataclass

from quotaspec.model.fields import Json, dig
from quotaspec.model.kinds import EVENTS
from quotaspec.policy.cluster import Cluster


@dataclass(frozen=True)
class _Mark:
    """A write that was no plain creation, and how often each event had come before it."""

    name: str | None  # of what was written; None for a policy, which concerns everything
    counts: dict[str, int]

    def concerns(self, subject: str) -> bool:
        return self.name is None or f"{subject}-".startswith(f"{self.name}-")  # or something that it made


class EventMarks:
    def __init__(self, cluster: Cluster, namespaces: list[str], *, wanted: bool) -> None:
        """Each mark costs a request, so they are made only for a scenario that will look at events."""
        self._cluster, self._namespaces, self._wanted = cluster, namespaces, wanted
        self._marks: list[_Mark] = []

    def before_write(self, name: str | None) -> None:
        if self._wanted:
            path = self._cluster.kinds[EVENTS].path
            events = [event for each in self._namespaces for event in self._cluster.api.items(path(each))]
            self._marks.append(_Mark(name, {event["metadata"]["uid"]: repeats(event) for event in events}))

    def is_fresh(self, event: Json, subject: str) -> bool:
        """Whether it came, or came again, after the last write to its subject or to a policy."""
        mark = next((each for each in reversed(self._marks) if each.concerns(subject)), None)
        return mark is None or repeats(event) > mark.counts.get(event["metadata"]["uid"], 0)

    def is_older_than_a_write(self, event: Json) -> bool:
        return any(event["metadata"]["uid"] in mark.counts for mark in self._marks)


def repeats(event: Json) -> int:
    return int(dig(event, "series", "count") or event.get("count") or 1)


def reworded(event: Json, refusal: str) -> Json:
    """An event about a refusal, as it would read for another."""
    before, forbidden, _ = str(event.get("message")).rpartition(" is forbidden: ")
    return {**event, "message": before + forbidden + refusal.partition(forbidden)[2]} if forbidden else event
