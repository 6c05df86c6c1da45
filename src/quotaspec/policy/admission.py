"""Waiting for what else admission reads from caches: classes, new kinds, webhooks and admission policies."""

import secrets

from quotaspec.kube.api import DRY_RUN
from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.model import labels
from quotaspec.model.answer import Cause
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import ACCOUNTS, ADMISSION_GROUP, PRIORITY_CLASSES, RUNTIME_CLASSES, Role
from quotaspec.model.pods import pod_spec
from quotaspec.policy.cluster import Cluster

POD_CLASSES = {PRIORITY_CLASSES: "priorityClassName", RUNTIME_CLASSES: "runtimeClassName"}
_ON_ACCOUNTS = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [ACCOUNTS]}


def await_class(cluster: Cluster, namespace: str, kind: Kind, name: str, seconds: float) -> None:
    """Until admission has a class, it refuses pods that name it."""
    spec = {**pod_spec(), POD_CLASSES[kind.resource]: name}
    for _ in attempts(seconds):
        answers = [cluster.dry_run_pod(namespace, spec, api=api) for api in cluster.api_servers]
        if not (unaware := [each for each in answers if each.cause is Cause.MISSING_REFERENCE]):
            return
    raise Broken(f"admission did not learn of the class: {unaware[0]}")


def await_kind(cluster: Cluster, definition: Json, seconds: float) -> None:
    """Until each API server serves each of its versions."""
    resource, spec = name_of(definition), definition.get("spec") or {}
    paths = [f"/apis/{spec['group']}/{each['name']}" for each in spec.get("versions") or () if each["served"]]
    plural = f'"{resource.partition(".")[0]}"'
    for _ in attempts(seconds):
        cluster.kinds.forget()
        is_served = all(plural in api.ping(path)[1] for api in cluster.api_servers for path in paths)
        if is_served and any(kind.resource == resource for kind in cluster.kinds.all()):
            return
    raise Broken(f"{resource} was defined, but is not served")


def await_admission_rules(cluster: Cluster, kind: Kind, owner: Json, seconds: float) -> None:
    """A rule of the same kind is made after the scenario's, and a dry run that only it matches shows when it acts."""
    namespace = cluster.canary_namespace
    name = f"{owner[labels.SCENARIO]}-after-{secrets.token_hex(3)}"
    match = {
        "namespaceSelector": {"matchLabels": cluster.owner(namespace)},
        "objectSelector": {"matchLabels": {name: ""}},
    }
    rules = (
        _webhook(kind, name, namespace, match)
        if cluster.facts(kind).role is Role.WEBHOOK
        else _policy(kind, name, match)
    )
    made = []
    try:
        for rule in rules:
            rule_kind = cluster.kinds.of(rule)
            cluster.api.request(
                "POST", rule_kind.path(), {**rule, "metadata": {"name": name, "labels": owner}}
            ).require()
            made.append(rule_kind.path(name=name))
        trial = {"metadata": {"name": "trial", "labels": {name: ""}}}
        path = cluster.kinds[ACCOUNTS].path(namespace)
        for _ in attempts(seconds, longest_pause=0.05):
            if all(name in api.request("POST", path, trial, DRY_RUN).message for api in cluster.api_servers):
                return
        raise Broken(f"admission did not learn of a new {kind.kind} in {seconds:g} s")
    finally:
        for path in made:
            cluster.api.request("DELETE", path, repeatable=True)


def _webhook(kind: Kind, name: str, namespace: str, match: Json) -> list[Json]:
    """It names a service that does not exist, so the request fails with its name and nothing is called."""
    hook = {
        "name": f"{name}.quotaspec.io",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"name": "none", "namespace": namespace}},
        "rules": [_ON_ACCOUNTS],
    }
    return [kind.typed({"webhooks": [{**hook, **match}]})]


def _policy(kind: Kind, name: str, match: Json) -> list[Json]:
    """A refusal names the policy, be it for a validation that is false or for a mutation that fails."""
    policy_kind = kind.kind.removesuffix("Binding")
    spec: Json = {"matchConstraints": {"resourceRules": [_ON_ACCOUNTS], **match}, "failurePolicy": "Fail"}
    binding: Json = {"policyName": name}
    if policy_kind.startswith("Validating"):
        spec["validations"], binding["validationActions"] = [{"expression": "false"}], ["Deny"]
    else:
        failing = {"expression": '[JSONPatch{op: "remove", path: "/no/such/field"}]'}
        spec |= {"mutations": [{"patchType": "JSONPatch", "jsonPatch": failing}], "reinvocationPolicy": "Never"}
    return [
        {"apiVersion": kind.api_version, "kind": policy_kind, "spec": spec},
        {"apiVersion": kind.api_version, "kind": f"{policy_kind}Binding", "spec": binding},
    ]


def is_admission_rule(kind: Kind) -> bool:
    return kind.group == ADMISSION_GROUP
