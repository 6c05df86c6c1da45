"""The one way to wait for a cluster: read, then watch."""

import contextlib
import time
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace

from quotaspec.kube.api import FROM_CACHE, Api
from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import Mismatch
from quotaspec.model.fields import Json, dig, name_of

Check = Callable[[list[Json]], str | None]
"""Given the objects as they are now, says what is wrong with them, or returns None."""
_GLANCES = 6  # a watch costs about as much as these reads, since its connection cannot be used again


@dataclass(frozen=True)
class Subject:
    """What a wait looks at: the objects of a kind, or the one with this name."""

    kind: Kind
    namespace: str | None = None
    name: str = ""
    query: Mapping[str, str] = field(default_factory=dict)
    from_cache: bool = False  # enough for what only ever comes, and never goes

    def read(self, api: Api) -> tuple[list[Json], str | None]:
        """The objects, and the version to watch from. Reading one by name spares the server a consistent list."""
        if self.name and "watch" in self.kind.verbs:
            answer = api.request("GET", self.kind.path(self.namespace, self.name))
            if answer.status == 404:
                return [], None
            return [answer.require()], dig(answer.body, "metadata", "resourceVersion")
        return self.list(api)

    def list(self, api: Api) -> tuple[list[Json], str | None]:
        query = self.selector if "watch" in self.kind.verbs else dict(self.query)
        listing = api.get(self.kind.path(self.namespace), query | (FROM_CACHE if self.from_cache else {}))
        items = [item for item in listing.get("items") or () if self.name in ("", name_of(item))]
        return items, listing["metadata"].get("resourceVersion") if "watch" in self.kind.verbs else None

    @property
    def selector(self) -> dict[str, str]:
        return {**self.query, "fieldSelector": f"metadata.name={self.name}"} if self.name else dict(self.query)


def wait(api: Api, subject: Subject, check: Check, seconds: float) -> list[Json]:
    """Return the objects once they pass the check."""
    glances = _GLANCES if subject.name or subject.from_cache else 1
    with contextlib.closing(states(api, subject, seconds, glances)) as seen:
        for objects in seen:
            if not (complaint := check(objects)):
                return objects
    raise Mismatch(f"{complaint}\n\nWaited {seconds:g} s.", seen=complaint)


def hold(api: Api, subject: Subject, check: Check, seconds: float) -> list[Json]:
    """Return the objects once they have passed the check all the time."""
    started = time.monotonic()
    with contextlib.closing(states(api, subject, seconds)) as seen:
        for objects in seen:
            if complaint := check(objects):
                passed = time.monotonic() - started
                raise Mismatch(f"{complaint}\n\nSeen after {passed:.1f} s of {seconds:g} s.", seen=complaint)
    return objects


def states(api: Api, subject: Subject, seconds: float, glances: int = 1) -> Generator[list[Json], None, None]:
    """The objects as they are now, and, after the first few glances, at each change until the time is up."""
    deadline = time.monotonic() + seconds
    for _ in range(glances):
        items, version = subject.read(api)
        yield items
    subject = replace(subject, from_cache=False)
    objects = {_key(item): item for item in items}
    for _ in attempts(seconds):
        if not version:
            items, version = subject.list(api)
            objects = {_key(item): item for item in items}
            yield items
        if not version:  # a computed view, such as applied cluster quotas, can only be listed
            continue
        query = {**subject.selector, "resourceVersion": version}
        with contextlib.closing(api.watch(subject.kind.path(subject.namespace), query, deadline)) as events:
            for event in events:
                item = event["object"]
                if event["type"] == "ERROR":  # 410: what happened since our version is forgotten
                    version = None
                    break
                version = item["metadata"]["resourceVersion"]
                if event["type"] == "DELETED":
                    objects.pop(_key(item), None)
                else:
                    objects[_key(item)] = item
                yield list(objects.values())
    # A silent watch proves nothing: it may have stalled, or the cluster may be gone.
    yield subject.read(api)[0]


def _key(item: Json) -> tuple[str, str]:
    return dig(item, "metadata", "namespace"), name_of(item)
