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
    if project.record.usage:
        started = project.record.opening.started
        rows = [
            [f"{each.time - started:.3f}", each.quota, ", ".join(f"{key}={value}" for key, value in each.used.items())]
            for each in project.record.usage
        ]
        evidence["Usage over time"] = columns([["seconds", "quota", "used"], *rows])

    def everything(resource: str) -> list[Json]:
        paths = map(project.kind(resource).path, project.namespaces)
        return [item for path in paths for item in project.cluster.api.items(path)]

    with contextlib.suppress(QuotaspecError):
        policies = [
            {kind: name_of(item), "spec": item.get("spec"), "status": item.get("status")}
            for kind in ("ResourceQuota", "LimitRange")
            for item in everything(kind)
        ]
        evidence["Policies"] = yaml.safe_dump(policies, sort_keys=False) if policies else "none"
        events = [
            [str(dig(event, *field) or "") for field in _EVENT_FIELDS] for event in everything("events")[-_MOST_EVENTS:]
        ]
        evidence["Events"] = columns([[field[-1] for field in _EVENT_FIELDS], *events]) if events else "none"
    return evidence
