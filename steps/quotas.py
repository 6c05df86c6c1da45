"""Resource quotas. AMOUNTS is a list such as cpu=1, memory=750Mi."""

import re
from typing import Annotated

from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json
from quotaspec.model.pods import manifest
from quotaspec.model.quotas import quota_status
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Amounts, Seconds
from quotaspec.steps.sentences import Reader, creation, then, when
from quotaspec.steps.tables import Hard, Usage
from quotaspec.steps.usage import expect_usage

_SCOPE = re.compile(r"([A-Z]\w+)(?: (Exists|DoesNotExist)| (In|NotIn) (\S+(?:, \S+)*))?")


def _read_scopes(text: str) -> Json:
    spec: Json = {}
    for phrase in " ".join(text.split()).split(" and "):
        match = _SCOPE.fullmatch(phrase)
        if not match:
            raise BadInput(f'"{phrase}" is not a scope: write it like BestEffort, or PriorityClass In high, low')
        if operator := match[2] or match[3]:
            term = {"scopeName": match[1], "operator": operator, "values": re.findall(r"[^,\s]+", match[4] or "")}
            spec.setdefault("scopeSelector", {"matchExpressions": []})["matchExpressions"].append(term)
        else:
            spec.setdefault("scopes", []).append(match[1])
    return spec


@creation('a quota "{name}" with:')
def quota_from_table(project: Project, name: str, datatable: Hard) -> None:
    """Returns once the quota is enforced. Columns: resource, hard."""
    quota(project, name, datatable)


@creation('a quota "{name}" of {amounts}')
def quota(project: Project, name: str, amounts: Amounts) -> None:
    """The same, in one line."""
    project.create(manifest("resourcequotas", name, spec={"hard": amounts}))


@creation('a quota "{name}" of {amounts} scoped to {scopes}')
def scoped_quota(
    project: Project, name: str, amounts: Amounts, scopes: Annotated[Json, Reader(_read_scopes, ".+")]
) -> None:
    """SCOPES are joined by "and". One with an operator (Exists, In a, b, NotIn a) goes into the scope selector."""
    for term in scopes.get("scopeSelector", {}).get("matchExpressions", ()):
        term["values"] = [project.own(value) for value in term["values"]]
    project.create(manifest("resourcequotas", name, spec={"hard": amounts, **scopes}))


@when('I set quota "{name}" to {amounts}')
def set_quota(project: Project, name: str, amounts: Amounts) -> None:
    """Add or change limits, and leave the others. This also makes the controller count again."""
    project.patch("resourcequotas", name, {"spec": {"hard": amounts}})


@when('I remove "{resource}" from quota "{name}"')
def remove_from_quota(project: Project, resource: str, name: str) -> None:
    """Drop one limit."""
    project.patch("resourcequotas", name, {"spec": {"hard": {resource: None}}})


@then('quota "{name}" shows:')
def shows(project: Project, name: str, datatable: Usage) -> None:
    """Wait for this usage. Columns: resource, used and, if you like, hard."""
    expect_usage(project, "resourcequotas", name, datatable)


@then('quota "{name}" has used {amounts}')
def has_used(project: Project, name: str, amounts: Amounts) -> None:
    """The same, in one line."""
    shows(project, name, {resource: {"used": used} for resource, used in amounts.items()})


@then('quota "{name}" keeps showing for {n} second(s):')
def keeps_showing(project: Project, name: str, n: Seconds, datatable: Usage) -> None:
    """The usage is so once the controllers have acted, and fails on any change in that time."""
    expect_usage(project, "resourcequotas", name, datatable, hold=n)


@then('quota "{name}" limits "{resource}" but does not count it')
def does_not_count(project: Project, name: str, resource: str) -> None:
    """The status has a hard entry for the key, and no used entry."""
    resource = project.quota_key(resource)

    def check(item: Json) -> str | None:
        status = quota_status(item)
        if resource not in status.get("hard", {}):
            return f"The status has no limit on {resource}."
        return f"It is counted: {status['used'][resource]} used." if resource in status.get("used", {}) else None

    project.wait("resourcequotas", name, check)
