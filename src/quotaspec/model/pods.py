"""Pods and claims that count against quotas, but never run, bind or get pulled."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field

from quotaspec.model.fields import Json, map_at, maps_in

IMAGE = "example.invalid/never-pulled"
NO_SCHEDULER = "quotaspec-none"
NO_PROVIDER = "quotaspec.invalid/none"  # of volumes, or of load balancers
NO_NODE = {"quotaspec.io/node": "none"}


@dataclass(frozen=True)
class PodStyle:
    """What a cluster's admission demands of the pods that quotaspec builds."""

    image: str = IMAGE
    labels: dict[str, str] = field(default_factory=dict)
    node_selector: dict[str, str] = field(default_factory=NO_NODE.copy)

    def apply(self, item: Json) -> Json:
        """A copy of a manifest in this style. Pods that the user wrote are left as they are."""
        if self == PodStyle():
            return item
        item = copy.deepcopy(item)
        for pod in [pod for pod in pods_in(item) if is_ours(pod["spec"])]:
            for owner in (pod, item):
                map_at(owner, "metadata", "labels").update(self.labels)
            for each in containers_of(pod["spec"]):
                each["image"] = self.image
            if pod["spec"].get("nodeSelector") == NO_NODE:
                pod["spec"]["nodeSelector"] = dict(self.node_selector)
        return item


def container(name: str, /, **resources: dict[str, str]) -> Json:
    security = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    return {"name": name, "image": IMAGE, "resources": resources, "securityContext": security}


def pod_spec(**resources: dict[str, str]) -> Json:
    """No node takes this pod, and the strictest security level admits it."""
    return {
        "containers": [container("app", **resources)],
        "schedulerName": NO_SCHEDULER,
        "nodeSelector": dict(NO_NODE),  # for a webhook that hands every pod to its own scheduler
        "automountServiceAccountToken": False,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    }


def is_ours(spec: Json) -> bool:
    return any(each.get("image") == IMAGE for each in containers_of(spec))


def pods_in(item: Json) -> Iterator[Json]:
    """Each pod or pod template in a manifest."""
    return (part for part in maps_in(item) if isinstance(part.get("spec"), dict) and containers_of(part["spec"]))


def containers_of(spec: Json) -> list[Json]:
    lists = (spec.get("containers"), spec.get("initContainers"))
    return [each for members in lists if isinstance(members, list) for each in members if isinstance(each, dict)]


def manifest(kind: str, name: str, **fields: object) -> Json:
    """An object of the version that the server prefers. The kind is any name that kubectl accepts."""
    return {"kind": kind, "metadata": {"name": name}, **fields}


def claim_spec(size: str, storage_class: str = "manual") -> Json:
    resources = {"requests": {"storage": size}}
    return {"accessModes": ["ReadWriteOnce"], "resources": resources, "storageClassName": storage_class}


def expandable_class(name: str) -> Json:
    fields = {"provisioner": NO_PROVIDER, "allowVolumeExpansion": True}
    return manifest("StorageClass", name, apiVersion="storage.k8s.io/v1", **fields)


def volume_for(name: str, namespace: str, claim_name: str, claim: Json) -> Json:
    """One that only the claim with this spec can be bound to, and that has no storage behind it."""
    spec: Json = {field: claim[field] for field in ("storageClassName", "volumeAttributesClassName") if field in claim}
    spec |= {"accessModes": ["ReadWriteOnce"], "capacity": claim["resources"]["requests"]}
    spec["claimRef"] = {"namespace": namespace, "name": claim_name}
    spec["csi"] = {"driver": NO_PROVIDER.partition("/")[0], "volumeHandle": name}
    return manifest("PersistentVolume", name, apiVersion="v1", spec=spec)


def affinity(reach: Json) -> Json:
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "other"}}, **reach}
    return {"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}


def template(name: str, spec: Json) -> Json:
    return {"metadata": {"labels": {"app": name}}, "spec": spec}
