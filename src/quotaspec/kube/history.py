"""Every change to the objects of one kind in a namespace, from a list onwards. A gap is an error, and never skipped."""

import contextlib
import math
import secrets
import threading
import time
from collections.abc import Generator, Iterator

from quotaspec.kube.api import Api
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import Subject
from quotaspec.model import labels
from quotaspec.model.errors import Broken, QuotaspecError
from quotaspec.model.fields import Json, dig, name_of

# A server sends a bookmark 2 s before a watch ends. So short watches keep our version fresh in a quiet namespace.
_FOLLOW_SECONDS = 5
_DRAIN_SECONDS = 1
_RAN_ITS_TIME = "RAN ITS TIME"  # beside the server's own types of event


class History:
    """Each watch goes on from the version at which the last one ended, so only the server can forget a change.

    It does so within minutes. A thread therefore collects the changes as they come, until this is closed.
    """

    def __init__(self, api: Api, subject: Subject) -> None:
        self._api, self._subject = api, subject
        self._first, version = subject.list(api)
        if not version:
            raise Broken(f"{subject.kind.resource} cannot be watched")
        self._events: list[Json] = [{"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": version}}}]
        self._closed = False
        threading.Thread(target=self._follow, daemon=True).start()

    def close(self) -> None:
        self._closed = True

    def states(self, seconds: float) -> Iterator[list[Json]]:
        """The objects as they were at first, and after each change up to now."""
        objects = {item["metadata"]["uid"]: item for item in self._first}
        changes = [each for each in self._events_until_now(seconds) if each["type"] != "BOOKMARK"]
        yield list(objects.values())
        for event in changes:
            objects[uid := event["object"]["metadata"]["uid"]] = event["object"]
            if event["type"] == "DELETED":
                del objects[uid]
            yield list(objects.values())

    def _events_until_now(self, seconds: float) -> list[Json]:
        """A silent watch may only be behind. It has caught up once it shows a write that is made now.

        With no object to write on, there is the server's word: it ends a watch that began now, having sent all it has.
        """
        events = list(self._events)
        mark = self._write_mark()
        for _ in attempts(seconds):
            with contextlib.closing(self._watch_after(events[-1], _DRAIN_SECONDS)) as further:
                for event in further:
                    if event["type"] != _RAN_ITS_TIME:
                        events.append(event)
                    elif not mark:
                        return events
                    if mark and dig(event, "object", "metadata", "annotations", labels.MARK) == mark:
                        return events
        raise self._gap(f"it did not catch up in {seconds:g} s")

    def _write_mark(self) -> str | None:
        mark = secrets.token_hex(4)
        for item in self._subject.list(self._api)[0]:
            path = self._subject.kind.path(self._subject.namespace, name_of(item))
            answer = self._api.request("PATCH", path, {"metadata": {"annotations": {labels.MARK: mark}}})
            if answer.status != 404:
                answer.require()
                return mark
        return None

    def _follow(self) -> None:
        with contextlib.suppress(QuotaspecError):  # whoever asks for the states goes on from here, and meets it too
            for _ in attempts(math.inf):
                if self._closed:
                    return
                for event in self._watch_after(self._events[-1], _FOLLOW_SECONDS):
                    if event["type"] != _RAN_ITS_TIME:
                        self._events.append(event)

    def _watch_after(self, last: Json, seconds: int) -> Generator[Json, None, None]:
        version = last["object"]["metadata"]["resourceVersion"]
        query = {"resourceVersion": version, "allowWatchBookmarks": "true", "timeoutSeconds": str(seconds)}
        began, path = time.monotonic(), self._subject.kind.path(self._subject.namespace)
        with contextlib.closing(self._api.watch(path, query, began + 3 * seconds, tell_end=True)) as events:
            for event in events:
                if event["type"] == "END":
                    if time.monotonic() - began >= seconds:  # a server also ends a watch that it cannot keep fed
                        yield {"type": _RAN_ITS_TIME}
                elif event["type"] != "ERROR":
                    yield event
                elif (code := event["object"].get("code")) != 429:  # which only says to come back later
                    raise self._gap(f"from version {version} it got {code}")

    def _gap(self, reason: str) -> Broken:
        return Broken(f"The watch on {self._subject.kind.resource} has a gap, so it proves nothing: {reason}.")
