"""Waiting for the controller that binds claims to volumes."""

import contextlib

from quotaspec.kube.api import Api
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model import labels
from quotaspec.model.errors import Mismatch, Unsettled
from quotaspec.model.fields import Json, dig

_USUAL_SECONDS = 0.2


def await_phase(api: Api, subject: Subject, phase: str, seconds: float) -> None:
    """After a conflict with itself, that controller does nothing for 15 s, unless the object is edited."""

    def reached(items: list[Json]) -> str | None:
        return None if items and dig(items[0], "status", "phase") == phase else "not yet"

    for attempt in attempts(seconds):
        with contextlib.suppress(Mismatch):
            wait(api, subject, reached, _USUAL_SECONDS)
            return
        nudge = {"metadata": {"annotations": {labels.NUDGE: str(attempt)}}}
        api.request("PATCH", subject.kind.path(subject.namespace, subject.name), nudge, repeatable=True)
    raise Unsettled(f'{subject.kind.kind} "{subject.name}" was not {phase} after {seconds:g} s.')
