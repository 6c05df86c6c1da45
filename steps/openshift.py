"""OpenShift. A cluster quota "crq" is really ${namespace}-crq, and selects only among the scenario's projects."""

from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.pods import NO_NODE, manifest, pod_spec, template
from quotaspec.model.quotas import quota_shares, quota_status
from quotaspec.policy.openshift import (
    APPLIED_QUOTAS,
    BUILDS,
    CLUSTER_QUOTAS,
    DEPLOYMENT_CONFIGS,
    IMAGE_STREAMS,
    ROLLOUT_PHASE,
    image_tags,
)
from quotaspec.scenario.kubelet import PodPhase
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Labels
from quotaspec.steps.sentences import creation, then, when
from quotaspec.steps.tables import Hard, Usage
from quotaspec.steps.traits import Resources
from quotaspec.steps.usage import expect_usage, usage_complaint


def _cluster_quota(project: Project, name: str, selector: Json, hard: dict[str, str]) -> None:
    project.create(manifest(CLUSTER_QUOTAS, project.own(name), spec={"selector": selector, "quota": {"hard": hard}}))


@creation('a cluster quota "{name}" on projects labelled "{pairs}" with:')
def cluster_quota_by_label(project: Project, name: str, pairs: Labels, datatable: Hard) -> None:
    """A ClusterResourceQuota. Returns once it is enforced. Columns: resource, hard."""
    _cluster_quota(project, name, {"labels": {"matchLabels": pairs}}, datatable)


@creation('a cluster quota "{name}" on projects annotated "{pairs}" with:')
def cluster_quota_by_annotation(project: Project, name: str, pairs: Labels, datatable: Hard) -> None:
    """The same, with an annotation selector."""
    _cluster_quota(project, name, {"annotations": pairs}, datatable)


@then('cluster quota "{name}" shows:')
def cluster_quota_shows(project: Project, name: str, datatable: Usage) -> None:
    """Wait for these totals. Columns: resource, used and, if you like, hard."""
    expect_usage(project, CLUSTER_QUOTAS, name, datatable)


@then('cluster quota "{name}" shows for project "{member}":')
def cluster_quota_shows_for(project: Project, name: str, member: str, datatable: Usage) -> None:
    """Wait for one project's share."""

    def share(quota: Json) -> Json:
        return quota_shares(quota).get(project.namespace_of(member), {})

    expect_usage(project, CLUSTER_QUOTAS, name, datatable, share)


@then('the project sees cluster quota "{name}" showing:')
def applied_quota_shows(project: Project, name: str, datatable: Usage) -> None:
    """Wait for these totals in the AppliedClusterResourceQuota, as whoever is acting sees it."""

    def check(quotas: list[Json]) -> str | None:
        quota = next((each for each in quotas if name_of(each) == project.own(name)), None)
        return usage_complaint(quota_status(quota), datatable) if quota else "It is not applied to the project."

    project.wait_as_actor(APPLIED_QUOTAS, check)


@then('the project does not see cluster quota "{name}"')
def quota_not_applied(project: Project, name: str) -> None:
    """The cluster quota exists, and is not among the project's AppliedClusterResourceQuotas."""
    project.get(CLUSTER_QUOTAS, name)
    project.wait_as_actor(
        APPLIED_QUOTAS,
        lambda quotas: "It is applied to the project." if project.own(name) in map(name_of, quotas) else None,
    )


@creation('an image stream "{name}" with {n} tag(s)')
def image_stream_with_tags(project: Project, name: str, n: int) -> None:
    """Each tag refers to an image of its own, which is never imported."""
    project.create(manifest(IMAGE_STREAMS, name, spec={"tags": image_tags(n)}))


@creation('a deployment config "{name}" with {resources} whose deployer has {deployer}')
def deployment_config(project: Project, name: str, resources: Resources, deployer: Resources) -> None:
    """One replica, the Recreate strategy and a ConfigChange trigger. Both arguments are RESOURCES."""
    spec = {
        "replicas": 1,
        "selector": {"app": name},
        "template": template(name, pod_spec(**resources)),
        "strategy": {"type": "Recreate", "resources": deployer},
        "triggers": [{"type": "ConfigChange"}],
    }
    project.create(manifest(DEPLOYMENT_CONFIGS, name, spec=spec))


@when('rollout {n} of deployment config "{name}" completes')
def rollout_completes(project: Project, n: int, name: str) -> None:
    """The deployer pod, which no node takes, is marked as finished."""
    project.wait("pods", f"{name}-{n}-deploy", lambda pod: None)
    project.report_phase(f"{name}-{n}-deploy", PodPhase.SUCCEEDED)

    def check(controller: Json) -> str | None:
        phase = dig(controller, "metadata", "annotations", ROLLOUT_PHASE)
        return None if phase == "Complete" else f"The rollout is {phase}."

    project.wait("replicationcontrollers", f"{name}-{n}", check)


@when('I start a rollout of deployment config "{name}"')
def start_rollout(project: Project, name: str) -> None:
    """Like oc rollout latest."""
    request = {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentRequest", "name": name}
    project.post(DEPLOYMENT_CONFIGS, name, "instantiate", {**request, "latest": True, "force": True})


@creation('a build "{name}" with {resources}')
def build(project: Project, name: str, resources: Resources) -> None:
    """A Docker build of one line. Its builder pod is called NAME-build, and no node takes it."""
    spec = {
        "source": {"dockerfile": "FROM scratch"},
        "strategy": {"type": "Docker", "dockerStrategy": {}},
        "resources": resources,
        "nodeSelector": dict(NO_NODE),
    }
    project.create(manifest(BUILDS, name, spec=spec))
