"""quotaspec audit: what is wrong in these live namespaces, and what would this policy break?"""

import argparse
import contextlib
import dataclasses
import json
import sys
from pathlib import Path

from quotaspec.audit.engine import Audit
from quotaspec.audit.live import Advance, Live
from quotaspec.audit.proposal import Proposal
from quotaspec.audit.results import Report
from quotaspec.clusters import choice, pool
from quotaspec.inputs.options import Options
from quotaspec.inputs.settings import Settings, read_settings
from quotaspec.model.errors import BadInput, NoCluster, QuotaspecError
from quotaspec.model.results import Exit, Provider, Summary
from quotaspec.model.text import printable
from quotaspec.policy.cluster import Cluster
from quotaspec.reports.findings import Audited
from quotaspec.reports.news import News
from quotaspec.reports.output import Output
from quotaspec.reports.progress import progress_bar
from quotaspec.session import preflight, signals
from quotaspec.session.run import Run

DEFAULT_OUT = Path("reports/audit")
SECONDS = 120.0  # for the throwaway cluster's controllers


def audit(arguments: argparse.Namespace) -> int:
    settings = read_settings(Path.cwd())
    options = settings.cluster_only(Options.read(arguments))
    if not options.kubeconfig:
        raise BadInput(
            "name an existing cluster, with --kubeconfig FILE or --on NAME; $KUBECONFIG is never used unasked"
        )
    proposal = Proposal.read(arguments.policy)
    asked = proposal.scope(arguments.namespace)
    handle = pool.existing(options.kubeconfig, options.context)
    output = Output(Path(options.out or DEFAULT_OUT).resolve())
    run = Run(Options(timeout=options.timeout or SECONDS))
    with contextlib.closing(run.pool):
        try:
            cluster = Cluster(handle, run.id, run.pool.folder, options)
            _start_throwaway(run, cluster, options)
            with progress_bar() as advance:
                report = _audit(Live(cluster, asked, proposal, advance), run, proposal, arguments.pause, advance)
        except QuotaspecError as error:
            if not isinstance(error, BadInput):  # a slip on the command line must not cost the last results
                output.begin([run.id])
                output.write(Summary(problems=[f"No cluster: {error}"], runs=[run.id]))
            raise
        signals.ignore_endings()
    _accept(report, settings, cluster)
    rerun = options.as_arguments("on") or options.as_arguments("kubeconfig", "context")
    rerun += [f"--policy={path}" for path in arguments.policy]
    audited = Audited(cluster, str(run.main.release), bool(proposal.entries), rerun)
    output.begin([run.id])
    summary = audited.summary(report, run.id, output.history)
    output.add_findings(summary.scenarios)
    output.write(summary)
    new = News(output.history, summary).newly_red
    shown = json.dumps(audited.to_json(report, new), indent=1) if arguments.json else audited.text(report, new)
    print(shown, flush=True)
    _remark(*output.finish(summary, with_html=not options.no_html and bool(summary.scenarios), with_news=False))
    if summary.problems:
        return Exit.NO_CLUSTER
    return Exit.WRONG if summary.wrong or summary.having(*options.fail_on) else Exit.WELL


def _start_throwaway(run: Run, cluster: Cluster, options: Options) -> None:
    """It starts while the namespaces are read."""
    _remark(f"Reading Kubernetes {cluster.git_version} at {cluster.api.server}")
    kind = options.cluster or Provider.LOCAL
    release = options.kubernetes or choice.nearest(kind, cluster.release)
    run.options = dataclasses.replace(run.options, cluster=kind, kubernetes=release)
    run.launch()


def _audit(live: Live, run: Run, proposal: Proposal, pause: float, advance: Advance) -> Report:
    audit = Audit(live, pause, advance)
    advance("Starting a throwaway cluster", 0, 1)
    run.connect()
    if problems := preflight.enforcement_problems(run.main):
        raise NoCluster("\n".join(problems))
    proposal.check(run.main)
    return audit.run(run.further_connection)


def _accept(report: Report, settings: Settings, cluster: Cluster) -> None:
    for at, each in enumerate(report.findings):
        facts = {"check": each.check, "namespace": each.namespace, "object": each.object, "key": each.key}
        report.findings[at] = dataclasses.replace(
            each, accepted=settings.reason_to_accept(cluster=cluster.name, **facts)
        )


def _remark(*lines: str) -> None:
    print(printable("\n".join(lines)), file=sys.stderr, flush=True)
