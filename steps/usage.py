"""Comparing a quota's status with a table."""

from collections.abc import Callable

from quotaspec.model.errors import Mismatch, Slip
from quotaspec.model.fields import Json
from quotaspec.model.quantity import quantity, same_quantity
from quotaspec.model.quotas import quota_status
from quotaspec.model.text import columns
from quotaspec.scenario.project import Project
from quotaspec.steps.shortfalls import naming_shortfalls

Expected = dict[str, dict[str, str]]


def usage_complaint(status: Json, expected: Expected) -> str | None:
    rows = [
        [resource if side == "used" else f"{resource} (hard)", amount, seen or "(no entry)"]
        for resource, sides in expected.items()
        for side, amount in sides.items()
        if not same_quantity(amount, seen := (status.get(side) or {}).get(resource))
    ]
    return columns([["resource", "expected", "last seen"], *rows]) if rows else None


def expect_usage(
    project: Project,
    kind: str,
    name: str,
    expected: Expected,
    status_of: Callable[[Json], Json] = quota_status,
    hold: float = 0,
) -> None:
    expected = {project.quota_key(key): figures for key, figures in expected.items()}
    last: Json = {}

    def check(quota: Json) -> str | None:
        last["status"] = status_of(quota)
        return usage_complaint(last["status"], expected)

    try:
        with naming_shortfalls(project):
            project.wait(kind, name, check, hold=hold)
    except Mismatch as error:
        if last and (hint := _hint(project, last["status"], expected)):
            error.args = (f"{error} {hint}",)
        raise


def _hint(project: Project, status: Json, expected: Expected) -> str:
    used, hard = status.get("used") or {}, status.get("hard") or {}
    for key in (key for key in expected if key not in used):
        if key in hard:
            return f"Nothing counts {key}: is that key spelt as the cluster knows it?"
        if not project.record.has_key(key):
            raise Slip(f"The quota does not limit {key}, and the scenario never used that key: is it misspelt?")
        return f"The quota does not limit {key}."
    too_high = [key for key, figures in expected.items() if quantity(used[key]) > quantity(figures["used"])]
    if any(map(project.has_deleted_for, too_high)) and not project.record.has_fallen(too_high):
        return "Usage did not fall after the deletion: is the quota controller running, and watching that kind?"
    return ""
