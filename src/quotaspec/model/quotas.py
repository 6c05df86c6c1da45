"""Reading a quota. One that spans namespaces keeps the same figures under spec.quota and status.total."""

from quotaspec.model.fields import Json, dig

SCOPES = ("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity")
PLENTY = "1P"  # the limit of a quota that is only there to count
COMPUTE = ("requests.cpu", "requests.memory", "limits.cpu", "limits.memory")
COMPUTE_KEYS = frozenset({*COMPUTE, "cpu", "memory"})  # a quota with one refuses a pod that states no figure for it


def quota_spec(quota: Json) -> Json:
    spec = dig(quota, "spec", "quota") or quota.get("spec")
    return spec if isinstance(spec, dict) else {}


def quota_limits(quota: Json) -> Json:
    limits = quota_spec(quota).get("hard")
    return limits if isinstance(limits, dict) else {}


def quota_scopes(quota: Json) -> set[str]:
    spec = quota_spec(quota)
    terms = dig(spec, "scopeSelector", "matchExpressions") or ()
    return {*(spec.get("scopes") or ()), *(term.get("scopeName") for term in terms)}


def quota_status(quota: Json) -> Json:
    """The hard and used figures."""
    status: Json = dig(quota, "status", "total") or quota.get("status") or {}
    return status


def quota_usage(quota: Json) -> dict[str, str]:
    return quota_status(quota).get("used") or {}


def quota_shares(quota: Json) -> dict[str, Json]:
    """The hard and used figures of each namespace that it covers."""
    if namespace := dig(quota, "metadata", "namespace"):
        return {namespace: quota_status(quota)}
    return {entry["namespace"]: entry["status"] for entry in dig(quota, "status", "namespaces") or ()}
