"""Ways to break a throwaway cluster at the server, to show that scenarios can fail."""

from collections.abc import Callable
from dataclasses import dataclass

from quotaspec.model.fields import Json, dig
from quotaspec.model.kinds import KINDS, Role
from quotaspec.model.quantity import quantity

Review = Callable[[Json], str | None]
"""Given an admission request, changes its object in place, or returns a refusal."""


@dataclass(frozen=True)
class Fault:
    """Either an admission plugin that is switched off, or a webhook on some resources."""

    description: str
    plugin_off: str | None = None
    operations: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()
    review: Review = lambda request: None


def _refuse(message: str) -> Review:
    return lambda request: message


def _never_fall(request: Json) -> None:
    used = dig(request, "object", "status", "used") or {}
    for key, before in (dig(request, "oldObject", "status", "used") or {}).items():
        if key in used and quantity(used[key]) < quantity(before):
            used[key] = before


def _always_full(request: Json) -> None:
    status = request["object"]["status"]
    status["used"] = {**status.get("used", {}), **status.get("hard", {})}


def _drop_scopes(request: Json) -> None:
    for field in ("scopes", "scopeSelector"):
        request["object"].get("spec", {}).pop(field, None)


def _empty_policy(request: Json) -> None:
    request["object"]["spec"] = {}


def _triple_minimums(request: Json) -> None:
    for entry in dig(request, "object", "spec", "limits") or ():
        for field in ("default", "defaultRequest", "max"):
            entry.pop(field, None)
        entry["min"] = {key: f"{int(quantity(value) * 3000)}m" for key, value in entry.get("min", {}).items()}


def _drop_labels(request: Json) -> None:
    request["object"]["metadata"].pop("labels", None)


def _plurals(*roles: Role) -> tuple[str, ...]:
    return tuple(resource.partition(".")[0] for resource, facts in KINDS.items() if facts.role in roles)


_WORKLOADS = _plurals(Role.WORKLOAD)
_POLICIES = _plurals(Role.QUOTA, Role.LIMITS)
_CREATE, _UPDATE = ("CREATE",), ("UPDATE",)

FAULTS = {
    "pod-updates-refused": Fault(
        "Every edit of a pod is refused.",
        operations=_UPDATE,
        resources=("pods", "pods/resize"),
        review=_refuse("pod updates may not change fields other than the image"),
    ),
    "quota-admission-off": Fault(
        "Quotas are not enforced, and usage lags until a recount.", plugin_off="ResourceQuota"
    ),
    "quota-usage-never-falls": Fault(
        "A quota's usage rises, but never falls.",
        operations=_UPDATE,
        resources=("resourcequotas/status",),
        review=_never_fall,
    ),
    "limit-ranger-off": Fault("Limit ranges neither give defaults nor refuse.", plugin_off="LimitRanger"),
    "events-lost": Fault(
        "No event is stored.", operations=_CREATE, resources=("events",), review=_refuse("events are not stored")
    ),
    "quota-always-full": Fault(
        "Every quota shows its limit as used.",
        operations=_UPDATE,
        resources=("resourcequotas/status",),
        review=_always_full,
    ),
    "quota-scopes-ignored": Fault(
        "Quotas lose their scopes.", operations=_CREATE, resources=("resourcequotas",), review=_drop_scopes
    ),
    "policies-emptied": Fault(
        "Quotas and limit ranges are stored without their figures.",
        operations=_CREATE + _UPDATE,
        resources=_POLICIES,
        review=_empty_policy,
    ),
    "policy-labels-dropped": Fault(
        "Quotas and limit ranges lose their labels.", operations=_UPDATE, resources=_POLICIES, review=_drop_labels
    ),
    "minimums-tripled": Fault(
        "Limit ranges keep only their minimums, at three times the figure.",
        operations=_CREATE,
        resources=("limitranges",),
        review=_triple_minimums,
    ),
    "workload-updates-refused": Fault(
        "Every edit of a workload is refused.",
        operations=_UPDATE,
        resources=_WORKLOADS,
        review=_refuse("workloads may not be edited"),
    ),
}
