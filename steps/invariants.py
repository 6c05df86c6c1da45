"""What must hold whatever the timing. The objects that exist are added up, and a quota's own status is not trusted.

Each object counts for what admission would charge it if it were new. A pod stops counting, but for count/pods, when it
has finished or its grace period is over.
"""

import contextlib
import time
from collections.abc import Iterator
from fractions import Fraction

import pytest

from quotaspec.model.errors import Mismatch, Slip
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import QUOTAS
from quotaspec.model.quantity import quantity, same_quantity, written
from quotaspec.model.quotas import quota_limits, quota_usage
from quotaspec.model.text import columns
from quotaspec.scenario.charges import Charges
from quotaspec.scenario.peaks import Peak, QuotaWatch
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Amounts
from quotaspec.steps.sentences import then, when

Watches = dict[tuple[str, str], QuotaWatch]


@pytest.fixture
def quota_watches(project: Project) -> Iterator[Watches]:
    """By namespace and name."""
    watches: Watches = {}
    yield watches
    for each in watches.values():
        each.close()


def _peaks(project: Project, watches: Watches, name: str) -> tuple[dict[str, Peak], Json]:
    """With the quota's limits."""
    if not (found := watches.get((project.current, name))):
        raise Slip(f'nothing was seen of quota "{name}": put this before what it is about: I watch quota "{name}"')
    peaks, limits = found.peaks(), quota_limits(found.quota)
    project.note(f"At most: {', '.join(f'{key}={written(each.amount, limits[key])}' for key, each in peaks.items())}")
    return peaks, limits


def _excesses(project: Project, watches: Watches, name: str) -> list[str]:
    peaks, limits = _peaks(project, watches, name)
    return [
        f"{key} was exceeded: {peak.objects} came to {written(peak.amount, limits[key])}, and hard is {limits[key]}."
        for key, peak in peaks.items()
        if peak.amount > quantity(limits[key])
    ]


@when('I watch quota "{name}"')
def watch(project: Project, quota_watches: Watches, name: str) -> None:
    """From now on, follow every change to the objects that it counts. A gap in that makes the scenario broken."""
    if earlier := quota_watches.pop((project.current, name), None):
        earlier.close()
    quota_watches[project.current, name] = QuotaWatch(project, name)
    quota_watches[project.current, name].begin()


@then('quota "{name}" was never exceeded')
def never_exceeded(project: Project, quota_watches: Watches, name: str) -> None:
    """At no moment of the watch did the objects that existed come to more than a limit."""
    if excesses := _excesses(project, quota_watches, name):
        raise Mismatch("\n".join(excesses))


@then('quota "{name}" was exceeded')
def exceeded(project: Project, quota_watches: Watches, name: str) -> None:
    """At some moment they did."""
    if not _excesses(project, quota_watches, name):
        raise Mismatch("What existed stayed within every limit.")


@then('quota "{name}" peaked at {amounts}')
def peaked(project: Project, quota_watches: Watches, name: str, amounts: Amounts) -> None:
    """The most that they came to at any one moment."""
    peaks, _ = _peaks(project, quota_watches, name)
    amounts = {project.quota_key(key): amount for key, amount in amounts.items()}
    if unknown := [key for key in amounts if key not in peaks]:
        raise Slip(f'quota "{name}" does not count {unknown[0]}: its keys are {", ".join(peaks)}')
    wrong = {key: amount for key, amount in amounts.items() if quantity(amount) != peaks[key].amount}
    if rows := [[key, amount, written(peaks[key].amount, amount)] for key, amount in wrong.items()]:
        raise Mismatch(columns([["resource", "expected", "peak"], *rows]))


@then('quota "{name}" has used just what exists')
def uses_what_exists(project: Project, name: str) -> None:
    """Wait until its usage is what the project's objects add up to. It needs no watch."""
    quota = project.get(QUOTAS, name)
    limits, now = quota_limits(quota), time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    totals: dict[str, Fraction] = {}
    with contextlib.closing(Charges(project, quota)) as charges:
        for kind in charges.keys:
            totals |= charges.total(kind, project.find(kind.resource), now)

    def check(item: Json) -> str | None:
        used = quota_usage(item)
        rows = [
            [key, written(total, limits[key]), used.get(key, "(no entry)")]
            for key, total in totals.items()
            if key not in used or quantity(used[key]) != total
        ]
        return f"Usage is not what exists.\n{columns([['resource', 'exists', 'used'], *rows])}" if rows else None

    project.wait(QUOTAS, name, check)


@then('quotas "{name}" and "{other}" show the same usage')
def agree(project: Project, name: str, other: str) -> None:
    """Wait until they do, for each key that both count."""
    first, second = (quota_usage(project.get(QUOTAS, each)) for each in (name, other))
    shared = sorted(first.keys() & second.keys())
    if name == other or not shared:
        raise Slip(
            f'there is nothing to compare: name two quotas that count the same key, unlike "{name}" and "{other}"'
        )

    def check(quotas: list[Json]) -> str | None:
        used = {name_of(each): quota_usage(each) for each in quotas}
        rows = [[key, *(used.get(each, {}).get(key, "(no entry)") for each in (name, other))] for key in shared]
        rows = [row for row in rows if not same_quantity(row[1], row[2])]
        return f"The quotas differ.\n{columns([['resource', name, other], *rows])}" if rows else None

    project.wait_for_all(QUOTAS, check, {"labelSelector": ""})  # a query says that their number does not matter
