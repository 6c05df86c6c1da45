"""An audit: look at the namespaces, and look again at those that seem wrong.

A namespace may change while it is read, and its quotas then lag. So a finding stands only if two looks in a row show
it, with the quota unchanged between them.
"""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator

from quotaspec.audit import usage
from quotaspec.audit.admissions import Admissions
from quotaspec.audit.live import Advance, Live, Namespace
from quotaspec.audit.prices import Prices, Question
from quotaspec.audit.results import Finding, Gap, Report
from quotaspec.audit.room import Desk, Room
from quotaspec.audit.stage import Stage
from quotaspec.audit.trials import Trials
from quotaspec.model.errors import Broken
from quotaspec.model.kinds import LIMIT_RANGES, QUOTAS
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.openshift import APPLIED_QUOTAS

MOST_LOOKS = 4
Suspects = dict[Finding, tuple[Finding, str]]
"""Each finding as it was last seen, and the namespace in which it was."""


class Audit:
    def __init__(self, live: Live, pause: float, advance: Advance) -> None:
        """Takes the first look, for which no throwaway cluster is needed yet."""
        self._live, self._pause, self._advance = live, pause, advance
        self._gaps: set[Gap] = set()
        self._look = self._read(live.names)
        readable = [each for each in self._look.values() if _has_whole_policy(each)]
        without_policy = [each.name for each in readable if not (each.policy or each.proposed)]
        self._report = Report(namespaces=[each.name for each in readable], without_policy=without_policy)

    def run(self, connect: Callable[[], Cluster]) -> Report:
        """Takes what gives a further connection to the throwaway cluster."""
        stage = Stage(connect(), self._advance)
        desk = Desk(self._live, Prices(stage), Admissions(stage), Trials(stage, connect))
        suspects: Suspects = {}
        steady: set[Finding] = set()
        try:
            suspects = self._examine(desk)
            for _ in range(1, MOST_LOOKS):
                if not suspects or self._live.lost:
                    break
                earlier = suspects
                suspects = self._look_again(desk, earlier)
                if self._live.lost:
                    break
                steady = {each for each, (now, _) in suspects.items() if now.version == earlier[each][0].version}
                # A controller that has just mended other quotas may be working through a queue.
                if len(steady) == len(suspects) and not any(each.check.may_be_lag for each in earlier.keys() - steady):
                    break
        except Broken as error:
            self._report.lost = f"The throwaway cluster failed: {error}"
        return self._conclude(suspects, steady)

    def _read(self, names: Iterable[str]) -> dict[str, Namespace]:
        look = self._live.look(list(names))
        self._read_at = time.monotonic()
        self._gaps |= {Gap.of(each.name, error) for each in look.values() for error in each.unread.values()}
        return look

    def _look_again(self, desk: Desk, earlier: Suspects) -> Suspects:
        places = [self._look[place] for _, place in earlier.values()]
        policies = [policy for each in places for policy in (each.policy, each.proposed) if policy]
        neighbours = {name for policy in policies for quota in policy.quotas.values() for name in quota.shares}
        self._advance("Giving the quota controller time", 0, 1)
        time.sleep(max(self._read_at + self._pause - time.monotonic(), 0))
        self._look = self._read({each.name for each in places} | (neighbours & self._look.keys()))
        if self._live.lost:
            return earlier
        return {finding: seen for finding, seen in self._examine(desk).items() if finding in earlier}

    def _examine(self, desk: Desk) -> Suspects:
        """With a proposal, only what it would add."""
        now: dict[str, Room] = {}
        proposed: dict[str, Room] = {}
        for each in filter(_has_whole_policy, self._look.values()):
            if each.policy:
                now[each.name] = Room(desk, each, each.policy, now)
            if each.proposed:
                proposed[each.name] = Room(desk, each, each.proposed, proposed)
        rooms = [*now.values(), *proposed.values()]
        desk.admissions.learn((room.rules, copy) for room in rooms for copy in room.new_objects())
        desk.prices.learn(question for room in rooms for question in _questions(desk, room))
        desk.trials.learn(trial for room in rooms for trial in room.doubts())
        found = self._findings(desk, now.values())
        if any(each.proposed is not None for each in self._look.values()):
            return {each: seen for each, seen in self._findings(desk, proposed.values()).items() if each not in found}
        return found

    def _findings(self, desk: Desk, rooms: Iterable[Room]) -> Suspects:
        found: Suspects = {}
        for room in rooms:
            checks = [usage.Usage(desk.live, desk.prices, room.namespace, each) for each in room.policy.quotas.values()]
            for each in itertools.chain(*(check.findings() for check in checks), room.findings()):
                if isinstance(each, Gap):
                    self._gaps.add(each)
                else:
                    found.setdefault(each, (each, room.namespace.name))
        return found

    def _conclude(self, suspects: Suspects, steady: set[Finding]) -> Report:
        report = self._report
        report.lost = report.lost or str(self._live.lost or "")
        for finding, place in suspects.values():
            if finding in steady or not finding.check.may_be_lag:
                report.findings.append(finding)
            else:
                why = "there was no second look" if report.lost else "it changed between every two looks"
                self._gaps.add(Gap(place, f"{finding.object} may be wrong, but {why}: {finding.message}"))
        report.findings.sort()
        report.gaps = sorted(self._gaps)
        return report


def _has_whole_policy(namespace: Namespace) -> bool:
    """A limit range's defaults may be just what a quota demands, so half a policy tells nothing."""
    return not namespace.unread.keys() & {QUOTAS, LIMIT_RANGES, APPLIED_QUOTAS}


def _questions(desk: Desk, room: Room) -> Iterator[Question]:
    further = room.charged_objects()
    for quota in room.policy.quotas.values():
        yield from usage.questions(desk.live, room.namespace, quota, further)
