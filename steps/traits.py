"""The phrases that describe a pod, such as "requests cpu=1 and a deadline of 60 seconds"."""

import copy
import re
from collections.abc import Callable
from typing import Annotated

from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, maps_in
from quotaspec.model.pods import affinity, claim_spec, container, manifest, pod_spec
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import AMOUNTS, read_amounts
from quotaspec.steps.sentences import Reader

_SIDE = rf"(requests|limits) ({AMOUNTS})"
_NEW_CONTAINER = re.compile(r'an? (container|init container|sidecar) "([^"]+)" with (.+)')
_CLASS_FIELDS = ("priorityClassName", "runtimeClassName", "nodeName", "storageClassName")


# How each is written, its pattern, and the fields of the pod's spec that it gives.
POD_TRAITS: dict[str, tuple[str, Callable[..., Json]]] = {
    "a deadline of N seconds": (r"a deadline of (\d+) seconds?", lambda n: {"activeDeadlineSeconds": int(n)}),
    "a grace period of N seconds": (
        r"a grace period of (\d+) seconds?",
        lambda n: {"terminationGracePeriodSeconds": int(n)},
    ),
    'priority class "NAME"': (r'priority class "([^"]+)"', lambda name: {"priorityClassName": name}),
    'runtime class "NAME"': (r'runtime class "([^"]+)"', lambda name: {"runtimeClassName": name}),
    'node "NAME"': (r'node "([^"]+)"', lambda name: {"nodeName": name}),
    "pod-level requests AMOUNTS": (
        rf"pod-level requests ({AMOUNTS})",
        lambda amounts: {"resources": {"requests": read_amounts(amounts)}},
    ),
    "empty pod-level resources": ("empty pod-level resources", lambda: {"resources": {}}),
    'an ephemeral volume "NAME"': (
        r'an ephemeral volume "([^"]+)"',
        lambda name: {"volumes": [{"name": name, "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec("1Gi")}}}]},
    ),
    "affinity within its namespace": ("affinity within its namespace", lambda: affinity({})),
    "affinity to a named namespace": ("affinity to a named namespace", lambda: affinity({"namespaces": ["other"]})),
    "affinity to selected namespaces": (
        "affinity to selected namespaces",
        lambda: affinity({"namespaceSelector": {"matchLabels": {"team": "other"}}}),
    ),
}
PHRASES = (
    *("no resources", "requests AMOUNTS", "limits AMOUNTS"),
    *(f'{kind} "NAME" with ...' for kind in ("a container", "an init container", "a sidecar")),
    *POD_TRAITS,
)


def _add_resources(resources: Json, phrase: str) -> bool:
    if match := re.fullmatch(_SIDE, phrase):
        if match[1] in resources:
            raise BadInput(f'"{match[1]}" is given twice for one container: join the amounts with a comma')
        resources[match[1]] = read_amounts(match[2])
    return bool(match) or phrase == "no resources"


def _read_resources(text: str) -> Json:
    resources: Json = {}
    for phrase in " ".join(text.split()).split(" and "):
        _add_resources(resources, phrase)
    return resources


def _read_traits(text: str) -> Json:
    spec = pod_spec()
    current = spec["containers"][0]
    for phrase in " ".join(text.split()).split(" and "):
        if new := _NEW_CONTAINER.fullmatch(phrase):
            current = container(new[2]) | ({"restartPolicy": "Always"} if new[1] == "sidecar" else {})
            spec.setdefault("containers" if new[1] == "container" else "initContainers", []).append(current)
            phrase = new[3]
        if not _add_resources(current["resources"], phrase):
            spec.update(_pod_trait(phrase))
    return spec


def _pod_trait(phrase: str) -> Json:
    for pattern, fields in POD_TRAITS.values():
        if match := re.fullmatch(pattern, phrase):
            return fields(*match.groups())
    raise BadInput(f'a pod cannot have "{phrase}". Join any of these with "and": {"; ".join(PHRASES)}')


def with_own_names(project: Project, spec: Json) -> Json:
    """The classes and nodes that a sentence names are the scenario's own. A node is made, with no machine behind it."""
    spec = copy.deepcopy(spec)
    for part in maps_in(spec):
        part.update({field: project.own(part[field]) for field in _CLASS_FIELDS if part.get(field)})
    if (node := spec.get("nodeName")) and not project.has_made("nodes", node):  # else its pod is collected as an orphan
        project.create(manifest("nodes", node, spec={"unschedulable": True}))
    return spec


_ONE_SIDE = rf"(?:requests|limits)\s+{AMOUNTS}"
Resources = Annotated[Json, Reader(_read_resources, rf"no resources|{_ONE_SIDE}(?:\s+and\s+{_ONE_SIDE})?")]
Traits = Annotated[Json, Reader(_read_traits, r".+")]
