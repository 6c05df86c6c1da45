"""Limit ranges, and the resource override that rewrites pods before they meet one."""

import bisect
import functools

from quotaspec.kube.patience import attempts
from quotaspec.model.capabilities import Capability
from quotaspec.model.errors import Broken, Mismatch
from quotaspec.model.fields import Json, differences
from quotaspec.model.override import MEBIBYTE, TRIAL_LIMIT, overridden
from quotaspec.model.pods import manifest, pod_spec
from quotaspec.model.quantity import quantity
from quotaspec.model.text import columns
from quotaspec.scenario.project import Project
from quotaspec.session.capabilities import Capabilities
from quotaspec.steps.arguments import Quantity
from quotaspec.steps.sentences import creation, given, then, when
from quotaspec.steps.tables import Limits


def _trial_pod(project: Project, memory_limit: str) -> Json | None:
    """The resources that a pod with only this limit would get, or None if it would be refused."""
    answer = project.dry_run(manifest("pods", "trial", spec=pod_spec(limits={"memory": memory_limit})))
    return None if answer.refused else answer.require()["spec"]["containers"][0]["resources"]


@creation('a limit range "{name}" with:')
def limit_range(project: Project, name: str, datatable: Limits) -> None:
    """Returns once it is enforced. Columns: type, resource and any of min, max, default, default request, max ratio."""
    project.create(manifest("limitranges", name, spec={"limits": datatable}))


@when('I change limit range "{name}" to:')
def change_limit_range(project: Project, name: str, datatable: Limits) -> None:
    """Replace all its rows."""
    project.patch("limitranges", name, {"spec": {"limits": datatable}})


@then('limit range "{name}" shows:')
def limit_range_shows(project: Project, name: str, datatable: Limits) -> None:
    """The stored figures, with those that the server derives. Empty cells are not checked."""

    def check(item: Json) -> str | None:
        stored = {entry["type"]: entry for entry in item["spec"].get("limits") or ()}
        rows = [list(row) for want in datatable for row in differences(want, stored.get(want["type"]), (want["type"],))]
        return columns([["limit", "expected", "last seen"], *rows]) if rows else None

    project.wait("limitranges", name, check)


@given("the project has opted in to the resource override")
def opt_in(project: Project, capabilities: Capabilities) -> None:
    """From now on new pods get their resources from their memory limit. Put it before any limit range."""
    capabilities.require(Capability.OVERRIDE)
    project.opt_in()
    for _ in attempts(project.timeout):  # admission sees the label through a cache
        if not differences(overridden(TRIAL_LIMIT), _trial_pod(project, TRIAL_LIMIT)):
            return
    raise Broken("the project opted in, but its pods are not overridden")


@then("the smallest memory limit admitted is {size}")
def smallest_memory_limit(project: Project, size: Quantity) -> None:
    """Found to the mebibyte, by dry runs of a pod that has only a memory limit."""

    @functools.cache
    def admitted(mebibytes: int) -> bool:
        return _trial_pod(project, f"{mebibytes}Mi") is not None

    expected = quantity(size) / MEBIBYTE
    known = next(filter(admitted, [max(int(expected), 1), *(2**power for power in range(20))]), None)
    if known is None:
        raise Mismatch(f"No memory limit is admitted: neither {size} nor any power of two.")
    smallest = bisect.bisect_left(range(known), True, lo=1, key=admitted)
    if smallest != expected:
        raise Mismatch(f"The smallest memory limit admitted is {smallest}Mi.")
