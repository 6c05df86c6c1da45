"""Making an application's objects playable: charged as they are, but with nothing real behind them and no waiting."""

import copy
from collections.abc import Iterator

from packaging.version import Version

from quotaspec.kube.discovery import Kind
from quotaspec.model.fields import Json, dig, map_at, maps_in, name_of
from quotaspec.model.kinds import ADMISSION_GROUP, CRON_JOBS, DEFINITIONS, JOBS, SERVICES, STORAGE_CLASSES
from quotaspec.model.pods import IMAGE, NO_PROVIDER, containers_of, pods_in

_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"
_BALANCER_CLASSES_SINCE = Version("1.22")


def reason_not_to_create(kind: Kind) -> str | None:
    if kind.group in (ADMISSION_GROUP, "apiregistration.k8s.io"):
        return "it would act on the whole cluster, or needs a server that never runs here"
    if kind.kind == "BuildConfig":
        return "its builds make pods, which are not counted"
    return None


def playable(kind: Kind, item: Json, release: Version) -> Json:
    item = copy.deepcopy(item)
    spec = item["spec"] if isinstance(item.get("spec"), dict) else {}
    if not kind.custom:
        for pod in pods_in(item):
            pod["spec"].pop("nodeName", None)
            for container in containers_of(pod["spec"]):  # an image trigger would fill in a blank one
                container["image"] = container.get("image") if str(container.get("image") or "").strip() else IMAGE
        spec.pop("minReadySeconds", None)
    if kind.resource in (JOBS, CRON_JOBS):
        _hurry_job(map_at(spec, "jobTemplate", "spec") if kind.resource == CRON_JOBS else spec)
    if kind.resource == SERVICES:
        _detach_service(spec, release)
    replacements: dict[str, Json] = {
        CRON_JOBS: {"spec": {**spec, "suspend": True}},  # it is run once, at a time of our choosing
        STORAGE_CLASSES: {"provisioner": NO_PROVIDER, "metadata": {"name": name_of(item)}},
        DEFINITIONS: {"spec": {**spec, "conversion": {"strategy": "None"}}},
        "deploymentconfigs.apps.openshift.io": {"spec": {**spec, "triggers": [{"type": "ConfigChange"}]}},
    }
    return item | replacements.get(kind.resource, {})


def _hurry_job(spec: Json) -> None:
    """One batch of its pods costs as much as any later one."""
    spec.pop("ttlSecondsAfterFinished", None)
    spec.pop("activeDeadlineSeconds", None)
    if isinstance(completions := spec.get("completions"), int) and isinstance(
        at_once := spec.get("parallelism", 1), int
    ):
        spec["completions"] = min(completions, max(at_once, 1))


def _detach_service(spec: Json, release: Version) -> None:
    """Fixed addresses and node ports would collide with those of other projects."""
    if spec.get("clusterIP") != "None":
        spec.pop("clusterIP", None)
        spec.pop("clusterIPs", None)
    for field in ("externalIPs", "loadBalancerIP", "healthCheckNodePort"):
        spec.pop(field, None)
    if spec.get("allocateLoadBalancerNodePorts") is not False:  # else a fixed port is what it is charged for
        for port in maps_in(spec.get("ports")):
            port.pop("nodePort", None)
    if spec.get("type") == "LoadBalancer" and release >= _BALANCER_CLASSES_SINCE:
        spec["loadBalancerClass"] = NO_PROVIDER


def with_classes(item: Json, default_class: str) -> tuple[Json, set[str]]:
    """A copy whose claims each name a class and no volume, and those classes. They become the scenario's own."""
    item = copy.deepcopy(item)
    classes = set()
    for claim in _claims(item):
        spec = claim["spec"]
        annotated = (dig(claim, "metadata", "annotations") or {}).pop(_CLASS_ANNOTATION, None)
        written = annotated or spec.get("storageClassName")
        spec["storageClassName"] = str(default_class if written is None else written or "none")
        for field in ("volumeName", "dataSource", "dataSourceRef"):
            spec.pop(field, None)
        classes.add(spec["storageClassName"])
    return item, classes


def _claims(item: Json) -> Iterator[Json]:
    if item["kind"] == "PersistentVolumeClaim" or next(pods_in(item), None):
        yield from (part for part in maps_in(item) if dig(part, "spec", "accessModes"))


def job_of(cron_job: Json) -> Json:
    template = cron_job["spec"]["jobTemplate"]
    metadata = {**(template.get("metadata") or {}), "name": f"{name_of(cron_job)[:52].rstrip('-.')}-once"}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": template["spec"]}


def on_nodes(daemon_set: Json, selector: dict[str, str]) -> Json:
    """A daemon set that takes the play's nodes, and no others."""
    pod = map_at(daemon_set, "spec", "template", "spec")
    (pod.get("affinity") or {}).pop("nodeAffinity", None)
    pod |= {"nodeSelector": selector, "tolerations": [{"operator": "Exists"}]}
    return daemon_set


def as_deployment(daemon_set: Json, nodes: int) -> Json:
    """Where we may not make nodes: as many pods, which are replaced at the same pace."""
    spec = map_at(daemon_set, "spec")
    pace = {"maxSurge": 0, "maxUnavailable": 1, **(dig(spec, "updateStrategy", "rollingUpdate") or {})}
    strategy = {"type": "RollingUpdate", "rollingUpdate": pace}
    kept = {field: spec[field] for field in ("selector", "template") if field in spec}
    return {**daemon_set, "kind": "Deployment", "spec": {**kept, "replicas": nodes, "strategy": strategy}}
