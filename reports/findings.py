"""What an audit found: for a person, as JSON, and as results that every other report takes."""

import itertools
import shlex
from collections import defaultdict
from dataclasses import dataclass

from packaging.version import Version

from quotaspec.audit.results import Finding, Gap, Report
from quotaspec.model.fields import Json
from quotaspec.model.releases import minor
from quotaspec.model.results import AUDIT, PROPOSAL, Result, Summary, Verdict
from quotaspec.model.text import printable, some
from quotaspec.policy.cluster import Cluster
from quotaspec.reports.history import History

_WHOLE = "(cluster)"  # where a finding about a whole cluster quota is filed
_SOUND = "nothing is wrong"


@dataclass(frozen=True)
class Audited:
    cluster: Cluster
    recounted_on: str  # the throwaway cluster's release
    proposed: bool
    rerun: list[str]

    def summary(self, report: Report, run: str, history: History) -> Summary:
        results = [*map(self._of_finding, report.findings), *map(self._of_gap, report.gaps)]
        unsure = {each.namespace for each in report.gaps}
        unsound = unsure | {each.namespace for each in report.findings}
        results += [self._result(name, _SOUND, Verdict.PASSED) for name in report.namespaces if name not in unsound]
        # What has gone is recorded as passed, so that it is new if it comes back.
        sure = {self._file(name): name for name in ["", *report.namespaces] if name not in unsure and not report.lost}
        found = {each.full_name for each in results}
        for full_name in history.standing(self.cluster.name):
            file, _, title = full_name.partition(": ")
            if file in sure and full_name not in found:
                results.append(self._result(sure[file], title, Verdict.PASSED, "It has gone since the last audit."))
        problems = [report.lost] if report.lost else [] if report.namespaces else ["No namespace could be checked."]
        return Summary(results, problems, [run])

    def to_json(self, report: Report, new: list[Result]) -> Json:
        fresh = {each.full_name for each in new}
        return {
            "findings": [
                each.to_json() | {"new": self._of_finding(each).full_name in fresh} for each in report.findings
            ],
            "not_checked": [{"namespace": each.namespace, "reason": each.reason} for each in report.gaps],
            "namespaces": report.namespaces,
            "kubernetes": str(self.cluster.release),
            "recounted_on": self.recounted_on,
            "lost": report.lost or None,
        }

    def text(self, report: Report, new: list[Result]) -> str:
        fresh, parts = {each.full_name for each in new}, []
        for namespace, findings in itertools.groupby(report.findings, lambda each: each.namespace):
            lines = [namespace or _WHOLE]
            for each in findings:
                mark = "  (new)" if self._of_finding(each).full_name in fresh else ""
                last = f"Accepted: {each.accepted}" if each.accepted else each.advice
                lines += [f"  {each.check}  {each.object}{mark}", f"    {each.message}", f"    {last}"]
            parts.append("\n".join(lines))
        places = defaultdict(list)
        for gap in report.gaps:
            places[gap.reason].append(gap.namespace)
        if places:
            parts.append("\n".join(["Not checked:", *(f"  {some(names, 5)}: {why}" for why, names in places.items())]))
        closing = [self._difference(), report.lost and f"The audit ended early. {report.lost}", self._tally(report)]
        return printable("\n\n".join([*parts, "\n".join(filter(None, closing))]))

    def _difference(self) -> str:
        theirs, ours = self.cluster.release, Version(self.recounted_on)
        if theirs == ours:
            return ""
        caution = "" if minor(theirs) == minor(ours) else ", which may charge some pods otherwise"
        return f"The cluster runs {theirs}. Recounts and refusals are those of {ours}{caution}."

    def _tally(self, report: Report) -> str:
        count, accepted = len(report.findings), sum(bool(each.accepted) for each in report.findings)
        found = f"{count or 'no'} finding{'' if count == 1 else 's'}"
        places = f"{len(report.namespaces)} namespace{'' if len(report.namespaces) == 1 else 's'}"
        remarks = {
            "accepted": accepted,
            "with no quota or limit range": len(report.without_policy),
            "not fully checked": len({each.namespace for each in report.gaps}),
        }
        lead = f"The policy would add {found}" if self.proposed else found.capitalize()
        return (
            "; ".join([f"{lead} in {places}", *(f"{number} {what}" for what, number in remarks.items() if number)])
            + "."
        )

    def _of_finding(self, finding: Finding) -> Result:
        message = f"{finding.message}\n\n{finding.advice}"
        accepted = finding.accepted and f"Accepted: {finding.accepted}"
        return self._result(finding.namespace, finding.title, Verdict.FAILED, message, accepted, finding.check)

    def _of_gap(self, gap: Gap) -> Result:
        verdict = Verdict.BROKEN if gap.unwell else Verdict.SKIPPED
        return self._result(gap.namespace, f"not checked: {gap.reason.partition(':')[0]}", verdict, gap.reason)

    def _file(self, namespace: str) -> str:
        return f"{PROPOSAL if self.proposed else AUDIT}/{namespace or _WHOLE}"

    def _result(
        self, namespace: str, title: str, verdict: Verdict, message: str = "", accepted: str = "", *tags: str
    ) -> Result:
        return Result(
            file=self._file(namespace),
            line=0,
            scenario=title,
            tags=list(map(str, tags)),
            name=self.cluster.name,
            cluster=self.cluster.handle.provider,
            kubernetes=str(self.cluster.release),
            fault=None,
            verdict=verdict,
            step="",
            step_line=0,
            phase="",
            message=message,
            seconds=0,
            rerun=shlex.join(["quotaspec", "audit", *self.rerun, *([f"--namespace={namespace}"] if namespace else [])]),
            accepted=accepted,
        )
