"""Pods, claims and images that count against quotas, but never run, bind or get pulled."""

from quotaspec.model.fields import Json

IMAGE = "example.invalid/never-pulled"


def container(name: str, /, **resources: dict[str, str]) -> Json:
    security = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    return {"name": name, "image": IMAGE, "resources": resources, "securityContext": security}


def pod_spec(**resources: dict[str, str]) -> Json:
    """No node takes this pod, and the strictest security level admits it."""
    return {
        "containers": [container("app", **resources)],
        "schedulerName": "quotaspec-none",
        "nodeSelector": {"quotaspec.io/node": "none"},  # OpenShift's deployer pods inherit this, not the scheduler
        "automountServiceAccountToken": False,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    }


def manifest(kind: str, name: str, **fields: object) -> Json:
    """An object of the version that the server prefers. The kind is any name that kubectl accepts."""
    return {"kind": kind, "metadata": {"name": name}, **fields}


def claim_spec(size: str, storage_class: str = "manual") -> Json:
    resources = {"requests": {"storage": size}}
    return {"accessModes": ["ReadWriteOnce"], "resources": resources, "storageClassName": storage_class}


def image_tags(count: int) -> list[Json]:
    images = [{"kind": "DockerImage", "name": f"{IMAGE}:{number}"} for number in range(count)]
    return [{"name": f"tag{number}", "from": image, "reference": True} for number, image in enumerate(images)]


def template(name: str, spec: Json) -> Json:
    return {"metadata": {"labels": {"app": name}}, "spec": spec}
