"""Keeping a scenario's writes to itself."""

import copy

from quotaspec.kube.discovery import Kind
from quotaspec.model import labels
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, dig, maps_in, name_of

_WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
# Cluster-wide kinds that do nothing until an object names them, or whose reach is narrowed below.
_HARMLESS = (
    *("Namespace", "PriorityClass", "RuntimeClass", "StorageClass", "VolumeAttributesClass", "DeviceClass"),
    *("ClusterResourceQuota", *_WEBHOOKS),
)


def confine(kind: Kind, body: Json, owner: dict[str, str], namespaces: list[str]) -> Json:
    """A copy of a manifest or patch that carries the owner's labels and reaches only the scenario's namespaces."""
    named = dig(body, "metadata", "namespace")
    if named and named not in namespaces:
        raise Broken(f'the YAML names the namespace "{named}": leave that line out, or write ${{namespace}}')
    if kind.namespaced:
        return body
    body = copy.deepcopy(body)
    _map_at(body, "metadata", "labels").update(owner)
    mine = {labels.SCENARIO: owner[labels.SCENARIO]}
    if kind.kind == "ClusterResourceQuota" and "spec" in body:
        _map_at(body, "spec", "selector", "labels", "matchLabels").update(mine)
    if kind.kind in _WEBHOOKS:
        for webhook in body.get("webhooks") or ():
            _map_at(webhook, "namespaceSelector", "matchLabels").update(mine)
            for rule in webhook.get("rules") or ():
                rule["scope"] = "Namespaced"  # no namespace selector holds back a webhook on cluster-wide kinds
    return body


def require_own_name(kind: Kind, item: Json, namespace: str) -> None:
    """Two scenarios, or two runs, must never want the same cluster-wide name."""
    if namespace not in name_of(item) and kind.kind != "CustomResourceDefinition":
        raise Broken(f'a {kind.kind} is cluster-wide: name it "${{namespace}}-{name_of(item)}", here and where used')


def disruption(kind: Kind, body: Json, namespace: str, *, creating: bool) -> str | None:
    """How a write could affect other tenants, or cost money, if it could."""
    if not kind.namespaced and kind.kind not in _HARMLESS:
        return f"a {kind.kind}"
    annotations = dig(body, "metadata", "annotations") or {}
    if body.get("globalDefault") or (not kind.namespaced and any("is-default-class" in key for key in annotations)):
        return f"a default {kind.kind}"
    if kind.kind == "Service" and (dig(body, "spec", "type") == "LoadBalancer" or dig(body, "spec", "externalIPs")):
        return "a load balancer or an external address"
    if kind.kind == "DaemonSet" or any(part.get("nodeName") for part in maps_in(body.get("spec"))):
        return "a pod that is bound to a node"
    claims = [part for part in maps_in(body.get("spec")) if dig(part, "spec", "accessModes")]
    if kind.kind == "PersistentVolumeClaim" and (creating or _class_of(body)):
        claims = [body]
    if any(namespace not in _class_of(claim) or dig(claim, "spec", "volumeName") for claim in claims):
        return "a claim that could get a real volume"
    if kind.kind == "StorageClass" and creating and ".invalid/" not in str(body.get("provisioner")):
        return "a storage class that could provision real volumes"
    return None


def _class_of(claim: Json) -> str:
    """The old annotation still wins over the field."""
    annotated = dig(claim, "metadata", "annotations", "volume.beta.kubernetes.io/storage-class")
    return str(annotated or dig(claim, "spec", "storageClassName") or "")


def _map_at(parent: Json, *keys: str) -> Json:
    for key in keys:
        if not isinstance(parent.get(key), dict):
            parent[key] = {}
        parent = parent[key]
    return parent
