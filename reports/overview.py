"""What summary.html and summary.md say, in the order in which a morning's reader wants it."""

import datetime
from collections import Counter
from dataclasses import dataclass

from quotaspec.inputs.tags import bug_address
from quotaspec.model.results import Exit, Result, Summary, Verdict
from quotaspec.model.text import some
from quotaspec.reports.allure_input import addresses
from quotaspec.reports.matrix import Matrix
from quotaspec.reports.news import Change, ClusterNews, News


@dataclass
class KnownBug:
    """The scenarios of one file that show the same reports' bug."""

    reports: dict[str, str | None]
    file: str
    scenarios: dict[str, list[Result]]  # by title


class Overview:
    def __init__(self, run: Summary, news: News, *, with_allure: bool) -> None:
        self.run, self.news, self.matrix = run, news, Matrix(run)
        self.clusters = run.by_environment()
        self.date = _date(news.timestamp)
        self._addresses = addresses(run) if with_allure else {}
        new = set(map(id, news.newly_red))
        self.standing = [each for each in run.wrong if id(each) not in new]
        self.accepted = [each for each in run.scenarios if each.accepted and each.verdict is not Verdict.SKIPPED]
        self.changed = {name: each for name, each in news.clusters.items() if each.changes or each.left_out}
        self.races = [each for each in run.scenarios if each.tries]

    @property
    def headline(self) -> str:
        run, changes = self.run, Counter(change for change, _ in self.news.changes)
        parts = [f"{some(run.down, 3)} down"] if run.down else []
        if len(run.problems) > len(run.down):
            parts.append(f"{len(run.problems) - len(run.down)} problem(s)")
        parts += [change.counted(changes[change]) for change in Change if changes[change]]
        if self.standing:
            parts.append(f"{len(self.standing)} {'more ' if self.news.newly_red else ''}failing")
        return ", ".join(parts) or ("Nothing was checked" if self.is_red else "All as expected")

    @property
    def is_red(self) -> bool:
        return self.run.exit_status() is not Exit.WELL

    def link(self, result: Result) -> str:
        """To its page in the Allure report, if there is one."""
        return f"index.html#{self._addresses[id(result)]}" if self._addresses else ""

    def known_bugs(self) -> list[KnownBug]:
        bugs: dict[object, KnownBug] = {}
        for result in sorted(self.run.having(Verdict.KNOWN_BUG), key=lambda each: (each.file, each.line)):
            reports = self.reports(result)
            bug = bugs.setdefault((result.file, *reports), KnownBug(reports, result.file, {}))
            bug.scenarios.setdefault(result.scenario, []).append(result)
        return list(bugs.values())

    def unchanged(self) -> list[str]:
        """A sentence for each group of clusters that have no news."""
        groups: dict[str, list[str]] = {}
        for name, news in self.news.clusters.items():
            if name not in self.changed:
                words = f"Nothing changed {self.since(name, news)}" if news.last_night else "No earlier night is known"
                groups.setdefault(words, []).append(name)
        return [f"{words}: {', '.join(names)}." for words, names in groups.items()]

    @staticmethod
    def reports(result: Result) -> dict[str, str | None]:
        names = (tag.removeprefix("bug:") for tag in result.tags if tag.startswith("bug:"))
        return {name: bug_address(name) for name in names}

    @staticmethod
    def since(environment: str, news: ClusterNews) -> str:
        if not news.last_night:
            return ""
        release = "" if news.last_release in environment.split() else f", when it was {news.last_release}"
        return f"since {_date(news.last_night.timestamp)}{release}"

    @staticmethod
    def covered(part: Summary) -> str:
        scenarios = [each for each in part.scenarios if not each.is_of_audit]
        ran = [each for each in scenarios if each.verdict is not Verdict.SKIPPED]
        namespaces = {each.file for each in part.scenarios if each.is_of_audit and not each.file.endswith(")")}
        files = len({each.file for each in scenarios})
        words = [f"{len(ran)} of {len(scenarios)} scenario(s) in {files} file(s)"] if scenarios else []
        return "; ".join([*words, *([f"an audit of {len(namespaces)} namespace(s)"] if namespaces else [])])


def _date(milliseconds: int) -> str:
    return f"{datetime.datetime.fromtimestamp(milliseconds / 1000, datetime.UTC):%Y-%m-%d %H:%M} UTC"
