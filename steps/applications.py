"""Whole applications, played out by the real controllers and a stand-in kubelet, as `quotaspec fit` does.

PATH is a file, a folder, a Helm chart, a kustomization or an OpenShift template, relative to the feature file.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import pytest

from quotaspec.fit.application import Application, read_application, read_policy
from quotaspec.fit.engine import Fitting
from quotaspec.fit.results import Fit, Stage
from quotaspec.fit.sources import Rendering
from quotaspec.model.errors import Mismatch, Slip
from quotaspec.model.quantity import same_quantity
from quotaspec.model.text import columns, says
from quotaspec.reports import fit as report
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Amounts, Text
from quotaspec.steps.sentences import Reader, given, then, when

Beside = Annotated[Path, Reader(Path, is_path=True)]


@pytest.fixture
def fitting(project: Project) -> Iterator[Fitting]:
    """The scenario's application."""
    with contextlib.closing(Fitting(project)) as engine:
        yield engine


@pytest.fixture
def feature_folder(request: pytest.FixtureRequest) -> Path:
    """Where the scenario's feature file is."""
    return request.path.parent


def _read(project: Project, folder: Path, path: Path, *values: Path) -> Application:
    rendering = Rendering(tuple(folder / each for each in values)).for_cluster(project.cluster)
    return read_application([folder / path], rendering)


def _played(project: Project, fitting: Fitting, stage: Stage) -> None:
    stages = fitting.findings.stages
    project.attach("Needs against the quota", report.text(fitting.findings))
    if stage.allowances:
        project.attach("Usage over the stages", report.picture(stages), "image/svg+xml")
    if stage.verdict is Fit.STUCK:
        project.leave_unjudged(report.verdict(stage))


def _last(fitting: Fitting) -> Stage:
    if not fitting.findings.stages:
        raise Slip("there is no application to judge: install one first")
    return fitting.findings.stages[-1]


def _expect(project: Project, fitting: Fitting, *verdicts: Fit) -> Stage:
    stage = _last(fitting)
    project.mark_judged()
    if stage.verdict not in verdicts:
        raise Mismatch(report.text(fitting.findings), seen=report.verdict(stage))
    return stage


@given('the policy in "{path}"')
def policy(fitting: Fitting, feature_folder: Path, path: Beside) -> None:
    """Its quotas and limit ranges, with their classes and the labels of its Namespace. Any other policy counts too."""
    fitting.set_policy(read_policy([feature_folder / path], Rendering()))


@when('I install the application in "{path}"')
def install(project: Project, fitting: Fitting, feature_folder: Path, path: Beside) -> None:
    """Everything is created, pods turn ready, jobs finish, Helm's hooks run, and each cron job runs once."""
    _played(project, fitting, fitting.install(_read(project, feature_folder, path)))


@when('I install the application in "{path}" with the values in "{values}"')
def install_with_values(project: Project, fitting: Fitting, feature_folder: Path, path: Beside, values: Beside) -> None:
    """The same, for a chart or a template."""
    _played(project, fitting, fitting.install(_read(project, feature_folder, path, values)))


@when("I roll it out")
def roll_out(project: Project, fitting: Fitting) -> None:
    """Every workload gets a new revision at the same time, with Helm's upgrade hooks."""
    _played(project, fitting, fitting.roll_out())


@when('I upgrade it to the application in "{path}"')
def upgrade(project: Project, fitting: Fitting, feature_folder: Path, path: Beside) -> None:
    """Apply a new version over the one that is installed."""
    _played(project, fitting, fitting.roll_out(_read(project, feature_folder, path)))


@when("its autoscalers go to their maximum")
def scale(project: Project, fitting: Fitting) -> None:
    """The target of each HorizontalPodAutoscaler gets its maxReplicas."""
    _played(project, fitting, fitting.scale())


@then("it fits")
def fits(project: Project, fitting: Fitting) -> None:
    """The policy had room for all that the last stage needed."""
    _expect(project, fitting, Fit.FITS)


@then("it fits, or is only slowed")
def finishes(project: Project, fitting: Fitting) -> None:
    """The stage finished, though some pods may have waited for room."""
    _expect(project, fitting, Fit.FITS, Fit.SLOWED)


@then("it is slowed")
def is_slowed(project: Project, fitting: Fitting) -> None:
    """The stage finished, but some pods waited for room."""
    _expect(project, fitting, Fit.SLOWED)


@then('it is stuck with "{text}"')
def is_stuck(project: Project, fitting: Fitting, text: Text) -> None:
    """The stage cannot finish, and one of its refusals, written as KIND/NAME: MESSAGE, contains the text."""
    stage = _expect(project, fitting, Fit.STUCK)
    if not any(says(f"{each.object}: {each.message}", text) for each in stage.refusals):
        raise Mismatch(f"expected: {text}\n{report.verdict(stage)}", seen=report.verdict(stage))


@then("it needs {amounts}")
def needs(project: Project, fitting: Fitting, amounts: Amounts) -> None:
    """What a quota with no scope must allow, so that nothing in the last stage waits."""
    found = _last(fitting).needs
    if unknown := [key for key in amounts if key not in found]:
        raise Slip(f"{unknown[0]} was not measured: the keys are {', '.join(found)}")
    if rows := [[key, amount, found[key]] for key, amount in amounts.items() if not same_quantity(amount, found[key])]:
        raise Mismatch(columns([["resource", "expected", "needed"], *rows]))
