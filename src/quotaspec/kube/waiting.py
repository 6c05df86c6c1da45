"""The one way to wait for a cluster: list, then watch."""

import contextlib
import time
from collections.abc import Callable, Generator, Mapping

from quotaspec.kube.api import Api
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import Mismatch
from quotaspec.model.fields import Json, name_of

Check = Callable[[list[Json]], str | None]
"""Given the objects as they are now, says what is wrong with them, or returns None."""


def wait(
    api: Api, path: str, check: Check, seconds: float, query: Mapping[str, str] | None = None, *, hold: bool = False
) -> list[Json]:
    """Return the objects at a path once they pass the check or, with hold, once they have passed it all the time."""
    started = time.monotonic()
    with contextlib.closing(_states(api, path, query or {}, seconds)) as states:
        for objects in states:
            complaint = check(objects)
            if hold and complaint:
                raise Mismatch(f"{complaint}\n\nSeen after {time.monotonic() - started:.1f} s of {seconds:g} s.")
            if not hold and not complaint:
                return objects
    if complaint:
        raise Mismatch(f"{complaint}\n\nWaited {seconds:g} s.")
    return objects


def named(name: str) -> dict[str, str]:
    return {"fieldSelector": f"metadata.name={name}"}


def _states(api: Api, path: str, query: Mapping[str, str], seconds: float) -> Generator[list[Json], None, None]:
    deadline = time.monotonic() + seconds
    objects: dict[str, Json] = {}
    version = None
    for _ in attempts(seconds):
        if not version:
            listing = api.get(path, query)
            objects = {name_of(item): item for item in listing.get("items") or []}
            version = listing["metadata"].get("resourceVersion")
            yield list(objects.values())
        if not version:  # a computed view, such as applied cluster quotas, can only be listed
            continue
        with contextlib.closing(api.watch(path, {**query, "resourceVersion": version}, deadline)) as events:
            for event in events:
                item = event["object"]
                if event["type"] == "ERROR":  # 410: what happened since our version is forgotten
                    version = None
                    break
                version = item["metadata"]["resourceVersion"]
                if event["type"] == "DELETED":
                    objects.pop(name_of(item), None)
                else:
                    objects[name_of(item)] = item
                yield list(objects.values())
    # A silent watch proves nothing: it may have stalled, or the cluster may be gone.
    yield api.get(path, query).get("items") or []
