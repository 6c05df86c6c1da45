"""What the cluster held when a scenario went wrong."""

import contextlib

import yaml

from quotaspec.model.errors import QuotaspecError
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.text import columns
from quotaspec.scenario.project import Project

_EVENT_FIELDS = (("type",), ("reason",), ("involvedObject", "kind"), ("involvedObject", "name"), ("message",))
_MOST_EVENTS = 100


def gather(project: Project) -> dict[str, str]:
    """Texts by title. A cluster that does not answer gives fewer."""
    evidence = {}

    def everything(resource: str) -> list[Json]:
        paths = map(project.kind(resource).path, project.namespaces)
        return [item for path in paths for item in project.cluster.api.items(path)]

    with contextlib.suppress(QuotaspecError):
        found = {kind: everything(kind) for kind in ("ResourceQuota", "LimitRange")}
        project.record.note_usage(found["ResourceQuota"])
        policies = [
            {kind: name_of(item), "spec": item.get("spec"), "status": item.get("status")}
            for kind, items in found.items()
            for item in items
        ]
        evidence["Policies"] = yaml.safe_dump(policies, sort_keys=False) if policies else "none"
        events = [
            [str(dig(event, *field) or "") for field in _EVENT_FIELDS] for event in everything("events")[-_MOST_EVENTS:]
        ]
        evidence["Events"] = columns([[field[-1] for field in _EVENT_FIELDS], *events]) if events else "none"
    return evidence
