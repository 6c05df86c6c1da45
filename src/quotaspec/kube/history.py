"""Every change to the objects of one kind in a namespace, from a list onwards. A gap is an error, and never skipped."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Iterator

from quotaspec.kube.api import Api
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import Subject
from quotaspec.model import labels
from quotaspec.model.errors import Broken, QuotaspecError
from quotaspec.model.fields import Json, dig, name_of

# A server sends a bookmark 2 s before a watch ends. So short watches keep our version fresh in a quiet namespace.
_WATCH_SECONDS = 3


class History:
    """A thread follows the watch until this is closed."""

    def __init__(self, api: Api, subject: Subject) -> None:
        self._api, self._subject = api, subject
        self._first, version = subject.list(api)
        if not version:
            raise Broken(f"{subject.kind.resource} cannot be watched")
        self._events: list[Json] = []
        self._gap = ""
        self._closed = False
        self._bookmarked_since = 0.0  # when the latest watch began that has had a bookmark
        self._news = threading.Condition()
        threading.Thread(target=self._follow, args=(version,), daemon=True).start()

    def close(self) -> None:
        self._closed = True

    def states(self, seconds: float) -> Iterator[list[Json]]:
        """The objects as they were at first, and after each change up to now."""
        has_caught_up = self._mark_now()
        with self._news:
            self._news.wait_for(lambda: self._gap or has_caught_up(), seconds)
            if not has_caught_up():
                reason = self._gap or f"it did not catch up in {seconds:g} s"
                raise Broken(f"The watch on {self._subject.kind.resource} has a gap, so it proves nothing: {reason}.")
            events = list(self._events)
        objects = {item["metadata"]["uid"]: item for item in self._first}
        yield list(objects.values())
        for event in events:
            objects[uid := event["object"]["metadata"]["uid"]] = event["object"]
            if event["type"] == "DELETED":
                del objects[uid]
            yield list(objects.values())

    def _mark_now(self) -> Callable[[], bool]:
        """A watch that is silent may only be behind. It has caught up once it shows a write that is made now."""
        kind, mark = self._subject.kind, secrets.token_hex(4)
        for item in self._subject.list(self._api)[0]:
            path = kind.path(self._subject.namespace, name_of(item))
            answer = self._api.request("PATCH", path, {"metadata": {"annotations": {labels.MARK: mark}}})
            if answer.accepted:
                return lambda: any(
                    dig(each, "object", "metadata", "annotations", labels.MARK) == mark for each in self._events
                )
            if not answer.refused and answer.status != 404:
                answer.require()
        # With nothing to write on, there is the server's word that a new watch has had all that it knows of.
        now = time.monotonic()
        return lambda: self._bookmarked_since > now

    def _follow(self, version: str) -> None:
        try:
            while not self._closed:
                for _ in attempts(_WATCH_SECONDS):  # which pauses, if watches are cut off at once
                    version = version if self._closed else self._watch_from(version)
        except QuotaspecError as error:
            with self._news:
                self._gap = str(error)
                self._news.notify_all()

    def _watch_from(self, version: str) -> str:
        """Returns the version that it got to."""
        began, path = time.monotonic(), self._subject.kind.path(self._subject.namespace)
        query = {"resourceVersion": version, "allowWatchBookmarks": "true", "timeoutSeconds": str(_WATCH_SECONDS)}
        with contextlib.closing(self._api.watch(path, query, began + 2 * _WATCH_SECONDS)) as events:
            for event in events:
                if event["type"] == "ERROR":
                    if event["object"].get("code") == 429:  # not now; nothing is lost
                        break
                    raise Broken(f"from version {version} it got {event['object'].get('code')}")
                version = event["object"]["metadata"]["resourceVersion"]
                with self._news:
                    if event["type"] == "BOOKMARK":
                        self._bookmarked_since = began
                    else:
                        self._events.append(event)
                    self._news.notify_all()
        return version
