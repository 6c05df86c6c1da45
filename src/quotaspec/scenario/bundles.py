"""Moving a team's manifests into a scenario: their namespaces and cluster-wide names become the scenario's own."""

import contextlib
import copy
import re

from quotaspec.kube.waiting import Subject
from quotaspec.model.answer import Answer
from quotaspec.model.errors import Broken, Slip
from quotaspec.model.fields import Json, dig, maps_in, name_of
from quotaspec.model.kinds import NAMESPACES
from quotaspec.model.quotas import quota_limits
from quotaspec.policy.cluster import Cluster
from quotaspec.scenario.guards import FIXED_NAMES
from quotaspec.scenario.ownership import Ownership
from quotaspec.scenario.writing import Write, Writer

_REFERENCES = (
    *("priorityClassName", "runtimeClassName", "storageClassName", "volumeAttributesClassName", "deviceClassName"),
    *("volumeName", "policyName", "volume.beta.kubernetes.io/storage-class"),
)
_CLASS_KEY = re.compile(r"(.+)(\.(?:storageclass\.storage|deviceclass\.resource)\.k8s\.io/.+)")
_ACCOUNTS_NAME = re.compile(r"(system:serviceaccounts?:)([^:]+)(.*)")  # as a user, or as a group
# What the cluster gave the namespace that was exported: its name, its range of user ids, its owner.
_GIVEN_TO_NAMESPACE = ("kubernetes.io/metadata.name", "quotaspec.io/", "kubectl.kubernetes.io/", "openshift.io/")
_CHOSEN_FOR_NAMESPACE = ("openshift.io/requester", "openshift.io/node-selector")


def load(items: list[Json], writer: Writer) -> None:
    """Create the objects in order, and stop at the first that is turned down."""
    known = set(writer.ownership.classes)
    items = adopt(items, writer.cluster, writer.ownership)
    _require_unused(writer.ownership.classes - known, writer)
    for item in items:
        answer = apply_to_default(item, writer) if is_there(item, writer) else writer.create(item, strict=True)
        if answer and not answer.accepted:
            return


def _require_unused(classes: set[str], writer: Writer) -> None:
    """A quota that was made before its class got the scenario's prefix would silently never match."""
    for name in sorted(classes):
        for earlier in (write.body for write in writer.sent if write.body and write.method == "POST"):
            if _repoint_classes(copy.deepcopy(earlier), {name: writer.ownership.own(name)}) != earlier:
                raise Slip(f'"{name_of(earlier)}" names "{name}", which only this step makes: put this step first')


def is_there(item: Json, writer: Writer) -> bool:
    """Whether it is there from the start: the project itself, or one of its default objects."""
    if item["kind"] in ("Namespace", "Eviction"):
        return name_of(item) in writer.ownership.namespaces
    kind = writer.cluster.kinds.of(item)
    if name_of(item) not in writer.cluster.facts(kind).default_names:
        return False
    namespace = _namespace_of(item) or writer.ownership.current
    writer.enforcement.await_defaults(namespace, kind.resource)
    return bool(Subject(kind, namespace, name_of(item)).read(writer.api)[0])


def apply_to_default(item: Json, writer: Writer) -> Answer | None:
    """Change it, as kubectl apply would. A bare Namespace changes nothing, and so needs no right to."""
    kind, metadata = writer.cluster.kinds.of(item), item["metadata"]
    if not (kind.namespaced or metadata.get("labels") or metadata.get("annotations")):
        return None
    item.pop("secrets", None)  # those of the account that was exported
    namespace = metadata.get("namespace") or writer.ownership.current
    return writer.write(Write("PATCH", kind, namespace, name_of(item), kind.typed(item), strict=True))


def adopt(items: list[Json], cluster: Cluster, ownership: Ownership) -> list[Json]:
    """Copies to create. The first namespace that they name is the current project; each further one is a new one."""
    items = copy.deepcopy(items)
    for item in items:
        if item["kind"].lower() == "namespace":  # kinds are taken in any case, and this one must not be missed
            item["kind"] = "Namespace"
    places = _places(items, ownership)
    for item in items:
        if item["kind"] == "Namespace":
            _move_namespace(item, places)
        elif _needs_own_name(item, cluster, ownership):
            name = name_of(item) or item["metadata"]["generateName"].rstrip("-")
            ownership.classes.add(name)
            item["metadata"]["name"] = ownership.own(name)
            item["metadata"].pop("namespace", None)
    for item in items:
        _repoint_namespaces(item, places)
        _repoint_classes(item, {name: ownership.own(name) for name in ownership.classes})
    items.sort(key=lambda item: name_of(item) not in places.values() or item["kind"] != "Namespace")
    declared = {name_of(item) for item in items if item["kind"] == "Namespace"}
    named = dict.fromkeys(place for place in map(_namespace_of, items) if place in places.values())
    undeclared = [place for place in named if place not in {*declared, *ownership.namespaces}]
    return [*({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": each}} for each in undeclared), *items]


def own_key(key: str, ownership: Ownership) -> str:
    """A quota's key, for the scenario's own class if it names one."""
    return _renamed_key(key, {name: ownership.own(name) for name in ownership.classes})


def _renamed_key(key: str, names: dict[str, str]) -> str:
    match = _CLASS_KEY.fullmatch(key)
    return names.get(match[1], match[1]) + match[2] if match else key


def _places(items: list[Json], ownership: Ownership) -> dict[str, str]:
    """Where each of the team's namespaces is. One keeps its place for the rest of the scenario, as an alias."""
    places = {alias: name_of(item) for (resource, alias), item in ownership.aliases.items() if resource == NAMESPACES}
    names = list(dict.fromkeys(filter(None, map(_namespace_of, items))))
    for name in names:
        if name not in places and ownership.namespace not in name:
            current_is_taken = any(places.get(other, other) == ownership.current for other in names)
            apart = current_is_taken or ownership.own(name) in ownership.namespaces
            places[name] = ownership.own(name) if apart else ownership.current
            ownership.aliases[NAMESPACES, name] = {"metadata": {"name": places[name], "uid": None}}
    return places


def _namespace_of(item: Json) -> str | None:
    return name_of(item) if item["kind"] == "Namespace" else dig(item, "metadata", "namespace")


def _move_namespace(item: Json, places: dict[str, str]) -> None:
    if name_of(item) not in places:
        return
    metadata: Json = {"name": places[name_of(item)]}
    for field in ("labels", "annotations"):
        given = item["metadata"].get(field) or {}
        kept = [key for key in given if key in _CHOSEN_FOR_NAMESPACE or not key.startswith(_GIVEN_TO_NAMESPACE)]
        metadata[field] = {key: given[key] for key in kept}
    item["metadata"] = metadata
    item.pop("spec", None)


def _needs_own_name(item: Json, cluster: Cluster, ownership: Ownership) -> bool:
    with contextlib.suppress(Broken):  # its kind may be defined by an object before it
        kind = cluster.kinds.of(item)
        return not kind.namespaced and kind.resource not in FIXED_NAMES and ownership.namespace not in name_of(item)
    return False


def _repoint_namespaces(item: Json, places: dict[str, str]) -> None:
    subjects = list(maps_in(item.get("subjects")))
    for part in (item["metadata"], *subjects):
        if str(part.get("namespace")) in places:
            part["namespace"] = places[part["namespace"]]
    for subject in subjects:
        if match := _ACCOUNTS_NAME.fullmatch(str(subject.get("name"))):
            subject["name"] = match[1] + places.get(match[2], match[2]) + match[3]


def _repoint_classes(item: Json, names: dict[str, str]) -> Json:
    def own(name: object) -> object:
        return names.get(name, name) if isinstance(name, str) else name

    if dig(item, "roleRef", "kind") == "ClusterRole":
        item["roleRef"]["name"] = own(item["roleRef"].get("name"))
    for part in maps_in([item.get("spec"), dig(item, "metadata", "annotations")]):
        part.update({field: own(part[field]) for field in _REFERENCES if field in part})
        if "scopeName" in part and isinstance(part.get("values"), list):
            part["values"] = list(map(own, part["values"]))
    limits = quota_limits(item)
    for key in list(limits):
        limits[_renamed_key(key, names)] = limits.pop(key)
    return item
