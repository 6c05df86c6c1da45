"""Copies of live objects that hold what quotas and limit ranges look at, and nothing else.

Fields are picked from a list, so no environment value, command or annotation is ever kept. Objects that are charged
alike have equal copies, and are asked about once.
"""

import json
import sys
from typing import NamedTuple, Self

from quotaspec.model.fields import Json, dig, maps_in
from quotaspec.model.kinds import CLAIMS, PODS, RESOURCE_CLAIMS, SERVICES
from quotaspec.model.pods import containers_of
from quotaspec.policy.progress import condition, is_finished

CONTAINER_LISTS = ("containers", "initContainers")
_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"


class Copy(NamedTuple):
    resource: str
    text: str  # JSON; empty for no object at all
    lapsed: bool = False  # a pod that was deleted, and whose grace period is over

    @classmethod
    def of(cls, resource: str, body: Json) -> Self:
        return cls(resource, as_text(body))

    @property
    def body(self) -> Json:
        body: Json = json.loads(self.text)
        return body


# It stands for each object of a kind that quotas only count.
TALLY = Copy("leases.coordination.k8s.io", "{}")


def as_text(value: object) -> str:
    return sys.intern(json.dumps(value, sort_keys=True))


def copy_of(resource: str, item: Json) -> Copy:
    """What it is charged for."""
    copiers = {PODS: _pod, CLAIMS: claim, SERVICES: _service, RESOURCE_CLAIMS: _resource_claim}
    return Copy.of(resource, copiers[resource](item)) if resource in copiers else TALLY


def pod_spec(spec: Json) -> Json:
    """What admission looks at. Its refusals name containers, so those keep their names."""
    kept = _picked(spec, "resources", "overhead", "priorityClassName")
    for field in CONTAINER_LISTS:
        kept[field] = [
            {
                **_picked(each, "name", "restartPolicy"),
                "resources": _picked(each.get("resources"), "requests", "limits"),
            }
            for each in spec.get(field) or ()
        ]
    if spec.get("activeDeadlineSeconds") is not None:
        kept["activeDeadlineSeconds"] = 3600
    if terms := _reaching_terms(spec):
        kept["affinity"] = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
    templates = [each["ephemeral"]["volumeClaimTemplate"] for each in spec.get("volumes") or () if "ephemeral" in each]
    kept["volumes"] = [
        {"name": f"volume-{number}", "ephemeral": {"volumeClaimTemplate": claim(each)}}
        for number, each in enumerate(templates)
    ]
    return _picked(kept, *kept)


def claims_of(pod: Copy) -> list[Copy]:
    """Those that each such pod gets for its ephemeral volumes."""
    volumes = pod.body["spec"].get("volumes", ()) if 'ephemeral"' in pod.text else ()
    return [Copy.of(CLAIMS, each["ephemeral"]["volumeClaimTemplate"]) for each in volumes]


def claim(item: Json) -> Json:
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": _picked(dig(item, "spec", "resources", "requests"), "storage")},
        **_picked(item["spec"], "volumeAttributesClassName"),
    }
    storage_class = dig(item, "metadata", "annotations", _CLASS_ANNOTATION) or item["spec"].get("storageClassName")
    if storage_class is not None:
        spec["storageClassName"] = storage_class
    status = _picked(item.get("status"), "allocatedResources", "currentVolumeAttributesClassName", "modifyVolumeStatus")
    return {"spec": spec, "status": status} if status else {"spec": spec}


def _pod(item: Json) -> Json:
    spec = pod_spec(item["spec"])
    spec.pop("volumes", None)
    names = {each["name"]: f"container-{number}" for number, each in enumerate(containers_of(spec))}
    status = _picked(item["status"], "phase") if is_finished(item) else _resize_status(item, names)
    for each in containers_of(spec):
        each["name"] = names[each["name"]]
    return {"spec": spec, "status": status} if status else {"spec": spec}


def _resize_status(pod: Json, names: dict[str, str]) -> Json:
    """While a pod is being resized, it may be charged for what its containers still hold."""
    asked = {each["name"]: _picked(each.get("resources"), "requests", "limits") for each in containers_of(pod["spec"])}
    status: Json = {}
    for field in ("containerStatuses", "initContainerStatuses"):
        for each in dig(pod, "status", field) or ():
            held = _picked(each, "allocatedResources")
            if each.get("resources") is not None:
                held["resources"] = _picked(each["resources"], "requests", "limits")
            wanted = {"resources": asked[each["name"]], "allocatedResources": asked[each["name"]].get("requests")}
            if any(value != wanted[name] for name, value in held.items()):
                status.setdefault(field, []).append({"name": names[each["name"]], **held})
    if dig(pod, "status", "resources") and pod["spec"].get("resources"):
        status |= _picked(pod["status"], "resources", "allocatedResources")
    if status and (pending := condition(pod, "PodResizePending")):
        status["conditions"] = [_picked(pending, "type", "status", "reason")]
    return status and status | _picked(pod["status"], "resize")


def _service(item: Json) -> Json:
    spec = item["spec"]
    ports = [{"nodePort": 1} if port.get("nodePort") else {} for port in spec.get("ports") or ()]
    if spec["type"] not in ("NodePort", "LoadBalancer"):
        return {"spec": {"type": "ClusterIP", "ports": [{}]}}
    allocates = {"allocateLoadBalancerNodePorts": False} if spec.get("allocateLoadBalancerNodePorts") is False else {}
    return {"spec": {"type": spec["type"], "ports": sorted(ports, key=len), **allocates}}


def _resource_claim(item: Json) -> Json:
    return {"spec": {"devices": _picked(item["spec"].get("devices"), "requests")}}


def _reaching_terms(spec: Json) -> list[Json]:
    """A term for each way in which its affinity looks into other namespaces."""
    terms = [each for each in maps_in(spec.get("affinity")) if "topologyKey" in each]
    ways: list[Json] = [{"namespaces": ["other"]}] if any(each.get("namespaces") for each in terms) else []
    if any(each.get("namespaceSelector") is not None for each in terms):
        ways.append({"namespaceSelector": {}})
    return [{"topologyKey": "zone", **way} for way in ways]


def _picked(source: Json | None, *fields: str) -> Json:
    return {field: source[field] for field in fields if source and source.get(field)}
