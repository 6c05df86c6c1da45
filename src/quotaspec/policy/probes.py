"""A probe makes one of admission's caches show a number. These are the ones that every cluster has."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, dig
from quotaspec.model.kinds import ACCOUNTS, CLAIMS, LIMIT_RANGES, QUOTAS
from quotaspec.model.pods import claim_spec, manifest
from quotaspec.model.quantity import quantity


@dataclass(frozen=True)
class Probe:
    name: str
    policy: str  # the resource that the cache holds
    spec: Callable[[int], Json]
    request: Json
    shows: Callable[[Answer, int], bool]
    key: str = ""  # for a quota: the key whose usage carries the number
    numbers: range = range(1, 100_000, 2)  # odd, so that none is printed in other units, as 1000 is
    groups: tuple[str, ...] = ()  # the API groups whose requests this cache decides, if not all
    opted_in: bool = False  # it decides only in projects that have opted in to the resource override
    unenforced: str = ""  # what it means if it never shows a number


def quota_probe(
    name: str, policy: str, key: str, request: Json, *, groups: tuple[str, ...] = (), unenforced: str = ""
) -> Probe:
    def shows(answer: Answer, number: int) -> bool:
        return f"used: {key}={number}," in answer.message

    return Probe(
        name, policy, lambda _: {"hard": {key: "0"}}, request, shows, key, groups=groups, unenforced=unenforced
    )


def one_limit(limit_type: str, bound: str, resource: str, amount: object) -> Json:
    return {"limits": [{"type": limit_type, bound: {resource: str(amount)}}]}


def claim_sizes(limit_ranges: list[Json]) -> tuple[int, int]:
    """A small and a large size of claim, in bytes, that the cluster's own limit ranges admit."""
    entries = [entry for each in limit_ranges for entry in dig(each, "spec", "limits") or ()]
    entries = [entry for entry in entries if entry["type"] == "PersistentVolumeClaim"]
    least = max(int(quantity(dig(entry, "min", "storage") or 0)) for entry in [{"min": {"storage": "1Mi"}}, *entries])
    maximums = [int(quantity(size)) for entry in entries if (size := dig(entry, "max", "storage"))]
    return least, min([max(2**31, 2 * least), *maximums]) // 2 * 2


@functools.cache
def limits_probe(size: int) -> Probe:
    return Probe(
        "limits",
        LIMIT_RANGES,
        lambda number: one_limit("PersistentVolumeClaim", "max", "storage", size - number),
        manifest(CLAIMS, "canary", spec=claim_spec(str(size), "quotaspec-none")),
        lambda answer, number: f" is {size - number}," in answer.message,
        unenforced="This cluster does not enforce limit ranges: is the LimitRanger admission plugin off?",
    )


# No limit range has a say in a service account, so none can answer before the quota does.
QUOTA = quota_probe(
    "quota",
    QUOTAS,
    f"count/{ACCOUNTS}",
    manifest(ACCOUNTS, "canary"),
    unenforced="This cluster does not enforce quotas: is the ResourceQuota admission plugin off?",
)
