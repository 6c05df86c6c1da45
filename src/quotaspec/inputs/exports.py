"""Making the output of kubectl get fit to be created again, somewhere else."""

from quotaspec.model.fields import Json, dig, maps_in, name_of

_SERVER_METADATA = (
    *("uid", "resourceVersion", "creationTimestamp", "generation", "selfLink", "managedFields", "ownerReferences"),
    *("deletionTimestamp", "deletionGracePeriodSeconds"),
)
_SERVER_SPEC = {
    "Service": ("clusterIP", "clusterIPs", "healthCheckNodePort"),
    "Pod": ("nodeName", "priority", "preemptionPolicy", "overhead", "ephemeralContainers"),
    "PersistentVolumeClaim": ("volumeName",),
}
_SERVER_ANNOTATIONS = ("pv.kubernetes.io/", "volume.kubernetes.io/selected-node", "deployment.kubernetes.io/revision")
_CONTROLLERS = (
    *("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"),
    *("ReplicationController", "DeploymentConfig"),
)


def is_exported(item: Json) -> bool:
    return bool(dig(item, "metadata", "uid") or dig(item, "metadata", "resourceVersion"))


def without_products(items: list[Json]) -> list[Json]:
    """Leave out what controllers made from other objects of the export, and will make again."""
    uids = {dig(item, "metadata", "uid") for item in items} - {None}
    selecting = {name_of(item) for item in items if item.get("kind") == "Service" and dig(item, "spec", "selector")}

    def is_product(item: Json) -> bool:
        return (
            any(owner.get("uid") in uids for owner in maps_in(item["metadata"].get("ownerReferences")))
            or item["kind"] == "Event"
            or item.get("type") == "kubernetes.io/service-account-token"
            or (item["kind"] == "Endpoints" and name_of(item) in selecting)
        )

    return [item for item in items if not (is_exported(item) and is_product(item))]


def in_working_order(items: list[Json]) -> list[Json]:
    """kubectl get all,pvc,limits lists a stateful set before the claim that it would then make a second time."""
    items = _moved_before(items, ("ServiceAccount", "PriorityClass", "RuntimeClass"), ("Pod", *_CONTROLLERS))
    return _moved_before(items, ("PersistentVolumeClaim", "LimitRange"), _CONTROLLERS)


def _moved_before(items: list[Json], needed: tuple[str, ...], users: tuple[str, ...]) -> list[Json]:
    first = next((at for at, item in enumerate(items) if item["kind"] in users and is_exported(item)), len(items))
    return items[:first] + sorted(items[first:], key=lambda item: not (item["kind"] in needed and is_exported(item)))


def forget_origin(item: Json) -> None:
    """Drop what ties an exported object to the cluster that it came from."""
    metadata = item["metadata"]
    for field in _SERVER_METADATA:
        metadata.pop(field, None)
    for key in [key for key in metadata.get("annotations") or () if key.startswith(_SERVER_ANNOTATIONS)]:
        del metadata["annotations"][key]
    if "batch.kubernetes.io/job-tracking" in (metadata.get("finalizers") or ()):
        metadata["finalizers"].remove("batch.kubernetes.io/job-tracking")
    if isinstance(spec := item.get("spec"), dict):
        _forget_assignments(item, spec)


def _forget_assignments(item: Json, spec: Json) -> None:
    for field in _SERVER_SPEC.get(str(item.get("kind")), ()):
        if spec.get(field) not in ("None", ["None"]):
            spec.pop(field, None)
    if item.get("kind") == "Job" and not spec.get("manualSelector"):  # its selector holds the old uid
        spec.pop("selector", None)
        for labels in filter(None, (dig(item, "metadata", "labels"), dig(spec, "template", "metadata", "labels"))):
            labels.pop("controller-uid", None)
            labels.pop("batch.kubernetes.io/controller-uid", None)
    for port in maps_in(spec.get("ports")):
        port.pop("nodePort", None)
