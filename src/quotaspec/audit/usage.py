"""The checks of a quota itself: does it count, and does it count right?"""

import difflib
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from quotaspec.audit.copies import Copy
from quotaspec.audit.live import Live, Namespace
from quotaspec.audit.policies import CLUSTER_QUOTA, Quota
from quotaspec.audit.prices import Prices, Question, nothing
from quotaspec.audit.results import Finding, Gap, NotChecked
from quotaspec.fit.meter import KEYS
from quotaspec.model.checks import Check
from quotaspec.model.fields import Json, dig
from quotaspec.model.quantity import quantity, same_quantity, written
from quotaspec.policy.sentinels import CHARGED_BY_CONTENT

_RECOUNT = "To have it recounted, change a figure under {} and change it back."
_LOOK_AT_CONTROLLER = (
    "Look in the quota controller's log. A CRD whose conversion webhook is down keeps it from starting, "
    "and until the quota has a status, it is not enforced."
)
_LOOK_AT_OPENSHIFT = "Look in the log of cluster-policy-controller, which counts it."
_REPLACE = "A recount will not mend the total, to which it only adds differences. Delete the quota and create it again."


def charge(prices: Prices, copies: Counter[Copy], quota: Quota, key: str) -> Fraction:
    return sum((prices.of(copy, quota.scope, key) * number for copy, number in copies.items()), Fraction(0))


class Usage:
    def __init__(self, live: Live, prices: Prices, namespace: Namespace, quota: Quota) -> None:
        self._live, self._prices, self._namespace, self._quota = live, prices, namespace, quota
        self._used = (quota.status or {}).get("used") or {}
        self._whole = "" if quota.kind == CLUSTER_QUOTA else namespace.name  # where a fault of all of it belongs

    def findings(self) -> Iterator[Finding | Gap]:
        if lag := self._lag(self._quota.total, "It has no status."):
            yield self._not_counted(self._whole, "", lag)
        elif lag := self._lag(self._quota.status or {}, "It has no status for this project."):
            yield self._not_counted(self._namespace.name, "", lag)
        for key in self._quota.hard:
            try:
                yield from self._check(key, has_status=not lag and self._quota.status is not None)
            except NotChecked as error:
                yield Gap.of(self._namespace.name, error)

    def _lag(self, status: Json, if_none: str) -> str | None:
        quota = self._quota
        if quota.status is None or not quota.hard:
            return None
        if not (hard := status.get("hard")):
            return if_none
        late = sorted(key for key in {*hard, *quota.hard} if not same_quantity(hard.get(key), quota.hard.get(key)))
        pairs = [
            f"{key} is {quota.hard.get(key, 'not limited')}, but {hard.get(key, 'no limit')} is in force"
            for key in late
        ]
        return f"Its status lags its spec: {'; '.join(pairs)}." if late else None

    def _check(self, key: str, *, has_status: bool) -> Iterator[Finding]:
        quota, resource = self._quota, self._live.resource_of(key)
        if not (resource and self._prices.counts(resource, quota.scope, key)):
            only_counted = key.startswith("count/") or (resource and resource not in CHARGED_BY_CONTENT)
            if key in self._used and not only_counted:
                raise NotChecked(f"the cluster counts {key}, and the throwaway one does not")
            yield self._finding(Check.DEAD_KEY, self._whole, key, *self._why_dead(key, resource))
        elif has_status and key not in self._used:
            message = f"It has no usage for {key}, so what that would count is refused."
            yield self._not_counted(self._namespace.name, key, message)
        elif has_status:
            yield from self._compare_total(key)
            yield from self._compare(key, resource)

    def _compare(self, key: str, resource: str) -> Iterator[Finding]:
        self._namespace.require(resource)
        held, shown = self._namespace.held[resource], self._used[key]
        least = charge(self._prices, Counter(each.least for each in held), self._quota, key)
        most = charge(self._prices, Counter(each.most for each in held), self._quota, key)
        if not least <= quantity(shown) <= most:
            right = written(most if quantity(shown) > most else least, shown, self._quota.hard[key])
            message = f"It shows {key}={shown}, and a recount gives {right}."
            advice = _RECOUNT.format("spec.quota.hard" if self._quota.kind == CLUSTER_QUOTA else "spec.hard")
            yield self._finding(Check.USAGE_WRONG, self._namespace.name, key, message, advice)

    def _compare_total(self, key: str) -> Iterator[Finding]:
        quota = self._quota
        if quota.kind != CLUSTER_QUOTA or any(key not in share for share in quota.shares.values()):
            return
        total = sum((quantity(each[key]) for each in quota.shares.values()), Fraction(0))
        if total != quantity(shown := dig(quota.total, "used", key) or "0"):
            message = f"It shows {key}={shown} in all, and its projects' shares add up to {written(total, shown)}."
            if quota.strays:
                message += f" It still counts {', '.join(quota.strays)}, which it does not select."
            yield self._finding(Check.USAGE_WRONG, "", key, message, _LOOK_AT_OPENSHIFT if quota.strays else _REPLACE)

    def _why_dead(self, key: str, resource: str | None) -> tuple[str, str]:
        if resource and resource not in CHARGED_BY_CONTENT:
            return (
                f"Its scope matches no {resource}, so {key} limits nothing.",
                "Move the key to a quota with no scope.",
            )
        keys = [f"count/{each}" for each in self._live.countable] if key.startswith("count/") else list(KEYS)
        near = [each for each in keys if each.startswith(f"{key}.")] or difflib.get_close_matches(key, keys, 1, 0.8)
        if "/" in key and not key.startswith(("count/", "requests.")) and ".k8s.io/" not in key:
            near = [f"requests.{key.removeprefix('limits.')}"] if not key.startswith("openshift.io/") else []
        advice = f"Write {near[0]} if that is meant, or remove the key." if near else "Mend the key, or remove it."
        return f"Nothing on this cluster counts {key}, so it limits nothing.", advice

    def _not_counted(self, namespace: str, key: str, message: str) -> Finding:
        by_openshift = self._quota.kind == CLUSTER_QUOTA or key.startswith("openshift.io/")
        advice = _LOOK_AT_OPENSHIFT if by_openshift else _LOOK_AT_CONTROLLER
        return self._finding(Check.NOT_COUNTED, namespace, key, message, advice)

    def _finding(self, check: Check, namespace: str, key: str, message: str, advice: str) -> Finding:
        version = self._quota.version if check.may_be_lag else ""
        return Finding(namespace, self._quota.title, check, key, message, advice, version)


def questions(live: Live, namespace: Namespace, quota: Quota, further: set[Copy]) -> Iterator[Question]:
    """What must be priced to recount the quota, and to tell what the further objects would add to it."""
    by_resource: dict[str, set[Copy]] = {}
    for key in quota.hard:
        try:
            resource = live.resource_of(key)
        except NotChecked:
            continue
        if resource and resource not in by_resource:
            held = {copy for each in namespace.held[resource] for copy in (each.least, each.most)}
            by_resource[resource] = {nothing(resource), *held, *(each for each in further if each.resource == resource)}
        yield from ((copy, quota.scope, key) for copy in by_resource.get(resource or "", ()))
