"""What has changed on each cluster since its last night."""

import enum
from dataclasses import dataclass, field

from quotaspec.model.results import RED, Result, Summary, Verdict
from quotaspec.reports.history import ClusterNight, History, Night, Past, scenario_key


class Change(enum.StrEnum):
    NEWLY_FAILING = "Newly failing"
    NEW_FINDING = "New finding"
    BUG_APPEARS = "Known bug appears"
    NEWLY_SKIPPED = "Newly skipped"
    MENDED = "Mended"

    def counted(self, count: int) -> str:
        several = {self.NEW_FINDING: "new findings", self.BUG_APPEARS: "known bugs appear"} if count > 1 else {}
        return f"{count} {several.get(self, self.lower())}"

    @property
    def like(self) -> Verdict:
        """The verdict whose colour it has."""
        others = {self.BUG_APPEARS: Verdict.KNOWN_BUG, self.NEWLY_SKIPPED: Verdict.SKIPPED, self.MENDED: Verdict.PASSED}
        return others.get(self, Verdict.FAILED)


@dataclass
class ClusterNews:
    changes: list[tuple[Change, Result]] = field(default_factory=list)
    last_night: Night | None = None
    last_release: str = ""
    left_out: int = 0  # the scenarios of that night that were not run in this one


class News:
    def __init__(self, history: History, run: Summary) -> None:
        self._nights = history.before(run)[::-1]
        self._audited = {
            (cluster.name, key.partition("/")[0])
            for night in self._nights
            for cluster in night.clusters
            for key in cluster.scenarios
        }
        self.timestamp = history.timestamp(run)
        self.clusters = {name: self._of_cluster(part.scenarios) for name, part in run.by_environment().items()}

    @property
    def changes(self) -> list[tuple[Change, Result]]:
        return [pair for cluster in self.clusters.values() for pair in cluster.changes]

    @property
    def newly_red(self) -> list[Result]:
        return [result for _, result in self.changes if result.wrong]

    def _of_cluster(self, results: list[Result]) -> ClusterNews:
        news = ClusterNews()
        seen: list[tuple[Night, ClusterNight]] = []
        for result in results:
            last = next(((night, each) for night in self._nights if (each := night.cluster_of(result))), None)
            seen += [last] if last else []
            if change := self._change(result, last[1].past(result) if last else None):
                news.changes.append((change, result))
        news.changes.sort(key=lambda pair: (list(Change).index(pair[0]), pair[1].file, pair[1].line))
        if seen:
            news.last_night, cluster = max(seen, key=lambda pair: pair[0].timestamp)
            news.last_release = cluster.kubernetes
            now = {scenario_key(result.full_name) for result in results}
            news.left_out = sum(".feature: " in key.lower() for key in cluster.scenarios.keys() - now)
        return news

    def _change(self, result: Result, past: Past | None) -> Change | None:
        if past is None:
            # A finding has no past until it is first made. It is new if the cluster has been audited before.
            if not (result.is_of_audit and (result.name, result.file.partition("/")[0]) in self._audited):
                return None
            past = Past(Verdict.PASSED)
        if result.wrong:
            red = Change.NEW_FINDING if result.is_of_audit else Change.NEWLY_FAILING
            return red if past.verdict not in RED or past.accepted else None
        if result.verdict is Verdict.SKIPPED:
            return None if past.verdict is Verdict.SKIPPED or result.accepted else Change.NEWLY_SKIPPED
        if result.verdict is Verdict.KNOWN_BUG:
            return None if past.verdict in (Verdict.KNOWN_BUG, Verdict.NOT_SHOWN) else Change.BUG_APPEARS
        return Change.MENDED if result.holds and past.verdict in (*RED, Verdict.KNOWN_BUG) else None
