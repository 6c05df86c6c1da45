"""Workloads. Their pods are like those above, and carry the label app=NAME."""

import re
import secrets
from typing import Annotated

from quotaspec.model.errors import Mismatch, Slip
from quotaspec.model.fields import Json, dig, map_at, name_of
from quotaspec.model.pods import manifest, pod_spec, template
from quotaspec.model.text import says
from quotaspec.scenario import rollouts
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import KindName, Text, choice
from quotaspec.steps.sentences import creation, given, then, when
from quotaspec.steps.traits import Traits, with_own_names

_KINDS = {
    "replication controller": "replicationcontrollers",
    "replica set": "replicasets.apps",
    "deployment": "deployments.apps",
    "stateful set": "statefulsets.apps",
    "job": "jobs.batch",
}


def _job_spec(name: str, pod: Json, count: int = 1) -> Json:
    return {"parallelism": count, "template": template(name, {**pod, "restartPolicy": "Never"})}


def _selecting(name: str, pod: Json) -> Json:
    return {"selector": {"matchLabels": {"app": name}}, "template": template(name, pod)}


@creation('a {workload} "{name}" of {n} pod(s) with {traits}')
def workload(project: Project, workload: Annotated[str, choice(*_KINDS)], name: str, n: int, traits: Traits) -> None:
    """WORKLOAD is replication controller, replica set, deployment, stateful set or job."""
    pod = with_own_names(project, traits)
    spec = {"replicas": n, **_selecting(name, pod)}
    if workload == "job":
        spec = _job_spec(name, pod, n)
    elif workload == "replication controller":
        spec["selector"] = {"app": name}
    elif workload == "stateful set":
        spec["serviceName"] = name
    project.create(manifest(_KINDS[workload], name, spec=spec))


@given('a cron job "{name}" on the schedule "{schedule}" that keeps no finished jobs')
def cron_job(project: Project, name: str, schedule: str) -> None:
    """A schedule such as "@every 1s" saves waiting for the next minute."""
    job = {"spec": _job_spec(name, pod_spec())}
    spec = {"schedule": schedule, "successfulJobsHistoryLimit": 0, "jobTemplate": job}
    project.create(manifest("cronjobs.batch", name, spec=spec))


@creation('a daemon set "{name}" on a node of its own')
def daemon_set(project: Project, name: str) -> None:
    """Also makes a Node object with no machine behind it, so it needs disruption."""
    selector = {"quotaspec.io/node": project.namespace}
    project.create({"kind": "nodes", "metadata": {"name": project.own(name), "labels": selector}})
    pod = {**pod_spec(), "nodeSelector": selector, "tolerations": [{"operator": "Exists"}]}
    project.create(manifest("daemonsets.apps", name, spec=_selecting(name, pod)))


@when('I scale {kind} "{name}" to {n} pod(s)')
def scale(project: Project, kind: KindName, name: str, n: int) -> None:
    """Set its replicas."""
    project.patch(kind, name, {"spec": {"replicas": n}})


@when('I give {kind} "{name}" a new image')
def new_image(project: Project, kind: KindName, name: str) -> None:
    """Give its first container another tag, which starts a rollout."""
    path = project.template_path(kind)
    first = dig(project.get(kind, name), *path, "spec", "containers")[0]
    repository = re.sub(r"(:[^:/@]+)?(@.*)?$", "", first["image"])  # a cluster may admit only some registries
    patch: Json = {}
    map_at(patch, *path, "spec")["containers"] = [
        {"name": first["name"], "image": f"{repository}:{secrets.token_hex(4)}"}
    ]
    project.patch(kind, name, patch)


@when('the next {kind} of "{owner}" is called "{alias}"')
def name_next(project: Project, kind: KindName, owner: str, alias: str) -> None:
    """Wait for a pod, job or replica set that a workload makes, and let later steps use this name for it."""

    def is_owner(reference: Json) -> bool:  # or its child, such as a deployment's replica set
        return f"{reference['name']}-".startswith(f"{owner}-")

    def unnamed(items: list[Json]) -> list[Json]:
        owned = [item for item in items if any(map(is_owner, dig(item, "metadata", "ownerReferences") or ()))]
        wanted = [item for item in owned if not project.has_alias(item) and not name_of(item).endswith("-deploy")]
        return sorted(wanted, key=name_of)

    items = project.wait_for_all(kind, lambda items: None if unnamed(items) else f'"{owner}" made no further {kind}.')
    project.set_alias(kind, alias, unnamed(items)[0])


def _play_rollout(project: Project, kind: str, name: str) -> list[str]:
    """Why it cannot finish, if it cannot."""
    project.template_path(kind)
    item, title = project.wait(kind, name, lambda item: None), f"{project.kind(kind).kind}/{name}"
    if dig(item, "spec", "paused") or dig(item, "spec", "updateStrategy", "type") == "OnDelete":
        raise Slip(f"{title} does not roll out by itself: it is paused, or OnDelete")
    project.note("No node runs these pods. Each was reported as ready, or as finished, as soon as it was made.")
    stuck, _ = rollouts.play_out(project.workbench)
    return [f"{each}: {each.refusal()}" for each in stuck if rollouts.workload_of(each.kind.kind, each.item) == title]


@then('the rollout of {kind} "{name}" finishes')
def rollout_finishes(project: Project, kind: KindName, name: str) -> None:
    """The project's pods turn ready as they come, until the workload has all of its own, of its latest template."""
    if reasons := _play_rollout(project, kind, name):
        raise Mismatch("\n".join(reasons))


@then('the rollout of {kind} "{name}" is stuck with "{text}"')
def rollout_is_stuck(project: Project, kind: KindName, name: str, text: Text) -> None:
    """However many pods turn ready, the workload is refused its next one, in words that contain the text."""
    reasons = _play_rollout(project, kind, name)
    if not any(says(reason, text) for reason in reasons):
        seen = "\n".join(reasons) or "The rollout finished."
        raise Mismatch(f"expected: {text}\n{seen}", seen=seen)
