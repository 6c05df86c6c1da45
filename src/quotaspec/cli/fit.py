"""quotaspec fit: will this application live in this namespace, and what quota does it need?"""

import argparse
import contextlib
import dataclasses
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from quotaspec.fit.application import Application, read_application, read_policy
from quotaspec.fit.engine import Fitting
from quotaspec.fit.results import Findings
from quotaspec.fit.sources import STANDARD_INPUT, Entry, Rendering
from quotaspec.inputs.options import Options
from quotaspec.inputs.settings import read_settings
from quotaspec.model.errors import BadInput, NoCluster
from quotaspec.model.releases import DEFAULT
from quotaspec.model.results import Exit
from quotaspec.model.text import printable
from quotaspec.policy.cluster import Cluster
from quotaspec.reports import fit as report
from quotaspec.scenario.project import Project
from quotaspec.session import preflight, signals
from quotaspec.session.run import Run

SECONDS = 120.0  # for the controllers to come to rest; a large application takes longer than any scenario


def fit(arguments: argparse.Namespace) -> int:
    options = read_settings(Path.cwd()).cluster_only(Options.read(arguments))
    options.check_together()
    if [str(path) for path in (*arguments.apps, *arguments.policy, *arguments.old)].count(STANDARD_INPUT) > 1:
        raise BadInput("standard input can be read only once")
    rendering = Rendering(tuple(arguments.values), options.kubernetes or DEFAULT, (), arguments.namespace)
    if missing := [path for path in arguments.values if not path.is_file()]:
        raise BadInput(f"there is no file {missing[0]}")
    with _run(options) as run:
        if options.kubeconfig:  # a chart may ask what the cluster serves
            _connect(run)
            rendering = rendering.for_cluster(run.main)
        else:
            run.launch()  # it starts while the files are read
        policy = read_policy(arguments.policy, rendering)
        old = read_application(arguments.old, rendering) if arguments.old else None
        application = read_application(arguments.apps, rendering)
        if not options.kubeconfig:
            _connect(run)
        findings = _play(run, policy, old, application, arguments.nodes)
        _print(findings, arguments)
    return Exit.WRONG if findings.stuck else Exit.WELL


@contextlib.contextmanager
def _run(options: Options) -> Iterator[Run]:
    run = Run(dataclasses.replace(options, timeout=options.timeout or SECONDS))
    try:
        yield run
    finally:
        signals.ignore_endings()
        left = run.stop()
    if left.problems:
        raise NoCluster("\n".join(left.problems))


def _connect(run: Run) -> Cluster:
    print(printable(run.connect()), file=sys.stderr, flush=True)
    run.claim()
    return run.main


def _play(run: Run, policy: list[Entry], old: Application | None, application: Application, nodes: int) -> Findings:
    # On a cluster that enforces nothing, everything would fit.
    if problems := preflight.enforcement_problems(run.main):
        raise NoCluster("\n".join(problems))
    with contextlib.ExitStack() as stack:
        project = stack.enter_context(Project(run.main))
        fitting = stack.enter_context(contextlib.closing(Fitting(project, nodes)))
        if not run.options.kubeconfig:  # the whole cluster is about to go
            stack.pop_all()
        fitting.set_policy(policy)
        fitting.install(old or application)
        fitting.roll_out(application if old else None)
        if application.autoscaled:
            fitting.scale()
        return fitting.findings


def _print(findings: Findings, arguments: argparse.Namespace) -> None:
    if arguments.json:
        suggestion = {"suggestion": report.suggested_quota(findings)} if arguments.suggest else {}
        print(json.dumps(findings.to_json() | suggestion, indent=1), flush=True)
    elif arguments.suggest:  # standard output is then a file that kubectl takes
        print(report.text(findings), end="\n\n", file=sys.stderr, flush=True)
        print(report.suggestion(findings), flush=True)
    else:
        print(report.text(findings), flush=True)
