"""The arithmetic of the ClusterResourceOverride in report 4, as a condition for scenarios on plain Kubernetes."""

from quotaspec.model.fields import Json, dig
from quotaspec.model.quantity import quantity

MEBIBYTE = 2**20
CPU_PERCENT_PER_GIBIBYTE = 200
CPU_REQUEST_PERCENT = 6
MEMORY_REQUEST_PERCENT = 60
TRIAL_LIMIT = "512Mi"  # of a pod that shows whether a cluster has these ratios


def overridden(memory_limit: str) -> Json:
    """The resources that follow from a memory limit, rounded down."""
    mebibytes = quantity(memory_limit) / MEBIBYTE
    millicores = mebibytes * CPU_PERCENT_PER_GIBIBYTE * 10 // 1024
    return {
        "limits": {"cpu": f"{millicores}m", "memory": memory_limit},
        "requests": {
            "cpu": f"{millicores * CPU_REQUEST_PERCENT // 100}m",
            "memory": f"{mebibytes * MEMORY_REQUEST_PERCENT // 100}Mi",
        },
    }


def override(request: Json) -> None:
    spec = request["object"]["spec"]
    for container in [*spec["containers"], *spec.get("initContainers", ())]:
        if limit := dig(container, "resources", "limits", "memory"):
            for side, amounts in overridden(limit).items():
                container["resources"].setdefault(side, {}).update(amounts)
