"""OpenShift. A cluster quota "crq" is really ${namespace}-crq, and selects only among the scenario's projects."""

from quotaspec.kube.waiting import wait
from quotaspec.model.errors import Mismatch
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.pods import image_tags, manifest, pod_spec, template
from quotaspec.policy.counting import APPLIED_QUOTAS, CLUSTER_QUOTAS, IMAGE_STREAMS, quota_status
from quotaspec.scenario.kubelet import report_phase
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Labels
from quotaspec.steps.sentences import creation, then, when
from quotaspec.steps.tables import Hard, Usage
from quotaspec.steps.traits import Resources
from quotaspec.steps.usage import expect_usage, usage_complaint

_CONFIGS = "deploymentconfigs.apps.openshift.io"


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
        shares = {entry["namespace"]: entry["status"] for entry in dig(quota, "status", "namespaces") or ()}
        return dict(shares.get(project.namespace_of(member), {}))

    expect_usage(project, CLUSTER_QUOTAS, name, datatable, share)


@then('the project sees cluster quota "{name}" showing:')
def applied_quota_shows(project: Project, name: str, datatable: Usage) -> None:
    """Wait for these totals in the AppliedClusterResourceQuota, as whoever is acting sees it."""

    def check(quotas: list[Json]) -> str | None:
        quota = next((each for each in quotas if name_of(each) == project.own(name)), None)
        return usage_complaint(quota_status(quota), datatable) if quota else "It is not applied to the project."

    wait(project.actor, project.cluster.kinds[APPLIED_QUOTAS].path(project.current), check, project.timeout)


@then('the project does not see cluster quota "{name}"')
def quota_not_applied(project: Project, name: str) -> None:
    """The cluster quota exists, and is not among the project's AppliedClusterResourceQuotas."""
    project.get(CLUSTER_QUOTAS, name)
    applied = project.actor.get(project.cluster.kinds[APPLIED_QUOTAS].path(project.current))["items"]
    if project.own(name) in map(name_of, applied):
        raise Mismatch("It is applied to the project.")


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
    project.create(manifest(_CONFIGS, name, spec=spec))


@when('rollout {n} of deployment config "{name}" completes')
def rollout_completes(project: Project, n: int, name: str) -> None:
    """The deployer pod, which no node takes, is marked as finished."""
    project.wait("pods", f"{name}-{n}-deploy", lambda pod: None)
    report_phase(project, f"{name}-{n}-deploy", "Succeeded")

    def check(controller: Json) -> str | None:
        phase = dig(controller, "metadata", "annotations", "openshift.io/deployment.phase")
        return None if phase == "Complete" else f"The rollout is {phase}."

    project.wait("replicationcontrollers", f"{name}-{n}", check)


@when('I start a rollout of deployment config "{name}"')
def start_rollout(project: Project, name: str) -> None:
    """Like oc rollout latest."""
    request = {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentRequest", "name": name}
    project.post(_CONFIGS, name, "instantiate", {**request, "latest": True, "force": True})
