"""Keeping a scenario's writes to itself. What is not known to be harmless counts as disruption."""

import copy

from quotaspec.kube.discovery import Kind
from quotaspec.model import labels
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, dig, map_at, maps_in, name_of
from quotaspec.model.kinds import CLAIMS, DAEMON_SETS, DEFINITIONS, SERVICES, STORAGE_CLASSES, KindFacts, Role
from quotaspec.model.pods import NO_NODE, NO_PROVIDER, NO_SCHEDULER

# The API dictates their names.
FIXED_NAMES = (DEFINITIONS, "apiservices.apiregistration.k8s.io")


def confine(kind: Kind, facts: KindFacts, body: Json, owner: dict[str, str], namespaces: list[str]) -> Json:
    """A copy of a manifest or patch that carries the owner's labels and reaches only the scenario's namespaces."""
    named = dig(body, "metadata", "namespace")
    if named and named not in namespaces:
        raise Broken(f'the YAML names the namespace "{named}": leave that line out, or write ${{namespace}}')
    if kind.namespaced:
        return body
    body = copy.deepcopy(body)
    map_at(body, "metadata", "labels").update(owner)
    mine = {labels.SCENARIO: owner[labels.SCENARIO]}
    if facts.role is Role.QUOTA and "spec" in body:
        map_at(body, "spec", "selector", "labels", "matchLabels").update(mine)
    for webhook in body.get("webhooks") or () if facts.role is Role.WEBHOOK else ():
        map_at(webhook, "namespaceSelector", "matchLabels").update(mine)
        for rule in webhook.get("rules") or ():
            rule["scope"] = "Namespaced"  # no namespace selector holds back a webhook on cluster-wide kinds
    return body


def require_own_name(kind: Kind, item: Json, namespace: str) -> None:
    """Two scenarios, or two runs, must never want the same cluster-wide name."""
    if not kind.namespaced and namespace not in name_of(item) and kind.resource not in FIXED_NAMES:
        raise Broken(f'a {kind.kind} is cluster-wide: name it "${{namespace}}-{name_of(item)}", here and where used')


def park(facts: KindFacts, body: Json, selector: dict[str, str], *, creating: bool) -> Json:
    """A copy of a manifest or patch whose pods no scheduler takes, so that they neither run nor preempt."""
    if facts.pod_at is None or not (creating or (facts.role is Role.WORKLOAD and _patches_pod(facts, body))):
        return body
    body = copy.deepcopy(body)
    spec = map_at(body, *facts.pod_at, "spec")
    if facts.only_selector_parks:
        map_at(spec, "nodeSelector").update(NO_NODE)
    else:
        spec["schedulerName"] = NO_SCHEDULER
        map_at(spec, "nodeSelector").update(selector)
    return body


def _patches_pod(facts: KindFacts, patch: Json) -> bool:
    return dig(patch, *(facts.pod_at or ()), "spec") is not None


def disruption(kind: Kind, facts: KindFacts, body: Json, namespace: str, *, creating: bool) -> str | None:
    """How a write could affect other tenants, or cost money, if it could."""
    annotations = dig(body, "metadata", "annotations") or {}
    spec = body.get("spec")
    reasons = {
        f"a {kind.kind}": facts.role is Role.UNKNOWN,
        f"a default {kind.kind}": not kind.namespaced
        and (body.get("globalDefault") or any("is-default-class" in key for key in annotations)),
        "a role that other roles take in": not kind.namespaced
        and any("aggregate-to" in key for key in dig(body, "metadata", "labels") or ()),
        "a load balancer or an external address": kind.resource == SERVICES
        and (_is_real_balancer(spec) or dig(spec, "externalIPs")),
        "a pod that is bound to a node": kind.resource == DAEMON_SETS
        or any(part.get("nodeName") for part in maps_in(spec)),
        "a claim that could get a real volume": any(
            namespace not in _class_of(claim) or dig(claim, "spec", "volumeName")
            for claim in _claims(kind, body, creating)
        ),
        "a storage class that could provision real volumes": kind.resource == STORAGE_CLASSES
        and creating
        and ".invalid/" not in str(body.get("provisioner")),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _is_real_balancer(spec: object) -> bool:
    """Every provider leaves alone one whose class is not its own."""
    return bool(dig(spec, "type") == "LoadBalancer" and dig(spec, "loadBalancerClass") != NO_PROVIDER)


def _claims(kind: Kind, body: Json, creating: bool) -> list[Json]:
    if kind.resource == CLAIMS:
        return [body] if creating or _class_of(body) or dig(body, "spec", "volumeName") else []
    return [part for part in maps_in(body.get("spec")) if dig(part, "spec", "accessModes")]


def _class_of(claim: Json) -> str:
    """The old annotation still wins over the field."""
    annotated = dig(claim, "metadata", "annotations", "volume.beta.kubernetes.io/storage-class")
    return str(annotated or dig(claim, "spec", "storageClassName") or "")
