"""Comparing a quota's status with a table."""

from collections.abc import Callable

from quotaspec.model.errors import Mismatch
from quotaspec.model.fields import Json
from quotaspec.model.quantity import quantity, same_quantity
from quotaspec.model.text import columns
from quotaspec.policy.counting import quota_status
from quotaspec.scenario.project import Project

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
    last: Json = {}

    def check(quota: Json) -> str | None:
        last["status"] = status_of(quota)
        return usage_complaint(last["status"], expected)

    project.await_workloads()
    try:
        project.wait(kind, name, check, hold=hold)
    except Mismatch as error:
        hint = _hint(project, last["status"], expected) if last else ""
        raise Mismatch(f"{error} {hint}".strip()) from None


def _hint(project: Project, status: Json, expected: Expected) -> str:
    used = status.get("used") or {}
    if absent := [resource for resource in expected if resource not in used]:
        if absent[0] in (status.get("hard") or {}):
            return f"Nothing counts {absent[0]}: is that key spelt as the cluster knows it?"
        return f"The quota does not limit {absent[0]}."
    requests = [exchange["request"] for step in project.record.steps for exchange in step.exchanges]
    deleted = any(request.startswith("DELETE") and "/resourcequotas" not in request for request in requests)
    if deleted and any(quantity(used[resource]) > quantity(sides["used"]) for resource, sides in expected.items()):
        return "Usage did not fall after the deletion: is the quota controller running, and watching that kind?"
    return ""
