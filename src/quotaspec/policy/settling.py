"""Has it settled? Waiting until the controllers have acted on every write of a scenario.

Admission charges a new object before it answers, so a scenario that only creates has nothing to wait for. Workloads,
the garbage collector and falling usage come later, and each is waited for only after a write that sets it going.
"""

import enum
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass

from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.model.answer import Answer
from quotaspec.model.errors import Unsettled
from quotaspec.model.fields import Json, dig, maps_in
from quotaspec.model.kinds import CLAIMS, CRON_JOBS, PODS, QUOTAS, Role
from quotaspec.policy.ailments import COUNTING
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import Recounts
from quotaspec.policy.enforcement import Enforcement
from quotaspec.policy.workloads import Shortfall, Survey

QUIET_SECONDS = 1.0  # where a controller's word and admission's do not both show a workload to be stuck
_LONGEST_YIELD = 1.0
_PAST_THE_CACHE_EVERY = 8  # looks, since a cache may be stuck


class Change(enum.Enum):
    CREATED = enum.auto()
    LABELLED = enum.auto()
    EDITED = enum.auto()
    REPORTED = enum.auto()  # a pod's status, which can only lower its charge
    DELETED = enum.auto()


@dataclass
class _Vigil:
    """What one wait has seen so far."""

    versions: dict[str, str]
    since: float
    warnings_at_nudge: dict[str, int]
    controllers_answered: bool = False

    @property
    def is_quiet(self) -> bool:
        return time.monotonic() - self.since > QUIET_SECONDS


class Settling:
    def __init__(self, cluster: Cluster, namespaces: list[str], enforcement: Enforcement, seconds: float) -> None:
        self._cluster, self._namespaces, self._enforcement, self._seconds = cluster, namespaces, enforcement, seconds
        self._recounts = Recounts(cluster, namespaces, enforcement.quota_resources, seconds)
        self._watched: set[str] = set()  # the resources that controllers act on
        self._deleted: set[str] = set()  # by uid
        self._restless = False  # there was a write since those were last seen at rest
        self._interrupted = False  # a part was stopped or started since the quota controller was last seen at work
        self._nudges = itertools.count(1)
        self.moved = False  # whether usage may ever have changed other than by admission

    def wrote(self, kind: Kind, change: Change, answer: Answer | None = None) -> None:
        """Note an accepted write. A command has no answer that shows the object."""
        item = answer.body if answer else {}
        self._watched.update(self._acted_on(kind, item))
        if change is Change.CREATED and dig(item, "metadata", "ownerReferences"):  # they may be gone already
            self._recounts.expect(kind.resource, may_rise=False)
        if change is Change.DELETED and kind.namespaced:
            self._deleted.add(dig(item, "metadata", "uid") or dig(item, "details", "uid"))
            if not answer or any(dig(each, "metadata", "finalizers") for each in item.get("items") or [item]):
                self._watched.update([CLAIMS, PODS] if kind.resource == CLAIMS else [kind.resource])  # pods hold claims
        self._restless = bool(self._watched)
        self.moved |= self._restless or change is not Change.CREATED
        if change is Change.DELETED or (change is not Change.CREATED and self._watched):
            self._recounts.expect(*self._watched, may_rise=False)
        if kind.namespaced and change not in (Change.CREATED, Change.LABELLED):
            self._recounts.expect(kind.resource, may_rise=change is Change.EDITED)

    def interrupted(self) -> None:
        """Note that a part of the control plane was stopped or started. The controllers may then do anything anew."""
        self._interrupted = self.moved = True
        self._restless = bool(self._watched)

    def _acted_on(self, kind: Kind, item: Json) -> Iterator[str]:
        """The resources in which controllers will make, change or collect objects because of this one."""
        facts = self._cluster.facts(kind)
        if facts.role is Role.WORKLOAD:
            yield from (kind.resource, *facts.makes)
        parts = list(maps_in(item.get("spec"))) if facts.pod_at is not None else []
        if any("ephemeral" in part or "Delete" in (part.get("whenDeleted"), part.get("whenScaled")) for part in parts):
            yield from (PODS, CLAIMS)
        if kind.namespaced and (references := dig(item, "metadata", "ownerReferences")):
            owners = (self._cluster.kinds.find(each["kind"]) for each in references)
            yield from (each.resource for each in (kind, *owners) if each and each.namespaced)

    def before_write(self) -> None:
        """Usage decides admission's answer, and a new policy must not overtake the pods of an earlier step."""
        self.settle(usage=bool(self._enforcement.quota_resources))

    def before_verdict(self, kind: Kind, seen: list[Json]) -> bool:
        """Wait for whatever could yet change these objects. Says whether they must be read again."""
        if self._deleted and kind.namespaced and any(dig(item, "metadata", "ownerReferences") for item in seen):
            self._restless |= kind.resource not in self._watched
            self._watched.add(kind.resource)
        usage = self._cluster.facts(kind).role is Role.QUOTA or kind.resource in self._cluster.platform.quota_views
        if not self._restless and not (usage and (self._interrupted or self._recounts.could_change(seen))):
            return False
        self.settle(usage=usage)
        return True

    def await_workloads(self) -> None:
        if self._restless and not self._cluster.controllers_are_stopped:
            self.rest()

    def settle(self, *, usage: bool) -> None:
        self.await_workloads()
        if usage:
            self.await_usage()

    def shortfalls(self) -> list[Shortfall]:
        return self._survey().short

    def stillness(self) -> dict[str, str] | None:
        """The versions of what controllers act on, unless one has more to do or lacks something. It prods nobody."""
        survey = self._survey()
        if survey.busy or survey.short or CRON_JOBS in self._watched:
            return None
        if not self._cluster.ailments.has(COUNTING):
            self.await_usage()
        return survey.versions

    def nudge(self, shortfall: Shortfall) -> None:
        shortfall.nudge(next(self._nudges))

    def _survey(self, *, from_cache: bool = False) -> Survey:
        return Survey(self._cluster, self._namespaces, sorted(self._watched), self._deleted, from_cache=from_cache)

    def await_usage(self) -> None:
        if self._cluster.controllers_are_stopped:  # what they have yet to do is waited for once they are back
            return
        if self._interrupted:
            self._cluster.sentinels.await_recount(QUOTAS, PODS, self._seconds)
            self._interrupted = False
            self._enforcement.usage_changed()
        if self._recounts.await_all():
            self._enforcement.usage_changed()

    def rest(self) -> Survey:
        """Wait for the workloads, and return the look that found them at rest."""
        vigil = _Vigil({}, time.monotonic(), {})
        falling = self._recounts.expected & self._watched
        from_cache = True  # until it looks like rest
        for attempt in attempts(self._seconds, longest_pause=0.05):
            began = time.monotonic()
            survey = self._survey(from_cache=from_cache)
            unchanged = survey.versions == vigil.versions
            if not unchanged:
                vigil.versions, vigil.since = survey.versions, time.monotonic()
                self._recounts.expect(*falling, may_rise=False)  # a rollout deletes pods as it goes
            is_one_moment = unchanged and not from_cache
            if is_one_moment and not survey.busy and (not survey.short or self._are_stuck(survey.short, vigil)):
                self._restless = False
                return survey
            from_cache = bool(survey.busy) and (attempt + 1) % _PAST_THE_CACHE_EVERY > 0
            if survey.busy:  # long lists take the server from the controllers that are being waited for
                time.sleep(min(time.monotonic() - began, _LONGEST_YIELD))
        reasons = survey.busy or [f"{each}, and nothing is in its way" for each in survey.short]
        why = "; ".join(reasons[:3]) or "objects keep changing"
        raise Unsettled(f"The controllers had not finished after {self._seconds:g} s: {why}.")

    def _are_stuck(self, shortfalls: list[Shortfall], vigil: _Vigil) -> bool:
        """A further look must agree, since a pod is charged a moment before it is stored."""
        self.await_usage()
        self._enforcement.enforce_for(self._cluster.kinds[PODS])
        stuck = [self._is_stuck(each, vigil) for each in shortfalls]
        return all(stuck) and self._survey().versions == vigil.versions

    def _is_stuck(self, shortfall: Shortfall, vigil: _Vigil) -> bool:
        trial = shortfall.trial()
        if trial and trial.refused and shortfall.progress.refusal:
            return True
        warnings = sum(each.get("count") or 1 for each in shortfall.warnings())
        if trial and trial.refused:
            return bool(warnings and shortfall.progress.reported) or self._has_fallen_silent(vigil)
        # Its pod would be admitted now, or it lacks something else. Only a new refusal shows that it is stuck.
        if (warnings or shortfall.progress.refusal) and shortfall.uid not in vigil.warnings_at_nudge:
            vigil.warnings_at_nudge[shortfall.uid] = warnings
            self.nudge(shortfall)
        refused_again = warnings > vigil.warnings_at_nudge.get(shortfall.uid, warnings)
        return refused_again and (vigil.is_quiet or not self._recounts.ever_expected)

    def _has_fallen_silent(self, vigil: _Vigil) -> bool:
        """Silence says something only of controllers that are known to be listening."""
        if vigil.is_quiet and not vigil.controllers_answered and self._enforcement.has_own_policies:
            self._cluster.sentinels.await_recount(QUOTAS, PODS, self._seconds)
            vigil.controllers_answered, vigil.since = True, time.monotonic()
        return vigil.is_quiet
