"""Pods. No node takes them, so they pull no image and use no capacity. TRAITS are these, joined by "and":"""

from typing import Annotated

from quotaspec.model.fields import Json, differences
from quotaspec.model.pods import manifest
from quotaspec.model.text import columns
from quotaspec.scenario.kubelet import PodPhase
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Amounts, choice
from quotaspec.steps.sentences import creation, given, then, when
from quotaspec.steps.tables import Sizes
from quotaspec.steps.traits import Resources, Traits, with_own_names


@creation('a pod "{name}" with {traits}')
def pod(project: Project, name: str, traits: Traits) -> None:
    """A pending pod. Its first container is called app."""
    project.create(manifest("pods", name, spec=with_own_names(project, traits)))


@given('a running pod "{name}" with {traits}')
def running_pod(project: Project, name: str, traits: Traits) -> None:
    """A pod whose status is then written as a kubelet would write it."""
    pod(project, name, traits)
    project.report_phase(name, PodPhase.RUNNING)


@when('I dry-run a pod "{name}" with {traits}')
def dry_run_pod(project: Project, name: str, traits: Traits) -> None:
    """The request passes through admission, and nothing is stored."""
    project.dry_run(manifest("pods", name, spec=with_own_names(project, traits)), as_outcome=True)


@when('the node reports pod "{name}" as {phase}')
def node_reports(project: Project, name: str, phase: Annotated[str, choice(*PodPhase)]) -> None:
    """Write the status as a kubelet would, with the pod's present sizes. PHASE is Running, Succeeded or Failed."""
    project.report_phase(name, PodPhase(phase))


@when('I set the deadline of pod "{name}" to {n} second(s)')
def set_deadline(project: Project, name: str, n: int) -> None:
    """Set activeDeadlineSeconds."""
    project.patch("pods", name, {"spec": {"activeDeadlineSeconds": n}})


@when('I resize pod "{name}" to:')
def resize_containers(project: Project, name: str, datatable: Sizes) -> None:
    """Resize in place, through the resize subresource where there is one. Columns: container, requests, limits."""
    sidecars = {each["name"] for each in project.get("pods", name)["spec"].get("initContainers", ())}
    spec: Json = {}
    for container, resources in datatable.items():
        field = "initContainers" if container in sidecars else "containers"
        spec.setdefault(field, []).append({"name": container, "resources": resources})
    project.patch("pods", name, {"spec": spec}, "resize" if "resize" in project.kind("pods").subresources else "")


@when('I resize container "{container}" of pod "{name}" to {resources}')
def resize_container(project: Project, container: str, name: str, resources: Resources) -> None:
    """The same, for one container. RESOURCES are "requests AMOUNTS", "limits AMOUNTS" or both, joined by "and"."""
    resize_containers(project, name, {container: resources})


@then('pod "{name}" has {resources}')
def pod_has_resources(project: Project, name: str, resources: Resources) -> None:
    """Its first container has these requests and limits and no others, or "no resources"."""

    def check(item: Json) -> str | None:
        seen = item["spec"]["containers"][0].get("resources", {})
        expected = {side: {**dict.fromkeys(seen.get(side, ())), **resources.get(side, {})} for side in seen | resources}
        rows = [list(row) for row in differences(expected, seen)]
        return columns([["resource", "expected", "last seen"], *rows]) if rows else None

    project.wait("pods", name, check)


@given('a priority class "{name}"')
def priority_class(project: Project, name: str) -> None:
    """The scenario's own, of priority 0, so that it preempts nothing."""
    project.create(manifest("priorityclasses.scheduling.k8s.io", project.own(name), value=0))


@given('a runtime class "{name}" with an overhead of {amounts}')
def runtime_class(project: Project, name: str, amounts: Amounts) -> None:
    """The scenario's own. Each pod that uses it is charged the overhead."""
    fields = {"handler": "quotaspec", "overhead": {"podFixed": amounts}}
    project.create(manifest("runtimeclasses.node.k8s.io", project.own(name), **fields))
