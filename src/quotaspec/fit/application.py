"""An application and a policy, as the objects of one namespace."""

import dataclasses
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quotaspec.fit import sources
from quotaspec.fit.sources import Entry, Rendering
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.pods import pods_in
from quotaspec.model.quotas import quota_spec

POLICY_KINDS = ("ResourceQuota", "LimitRange", "ClusterResourceQuota")
_HOOK = "helm.sh/hook"


@dataclass(frozen=True)
class Application:
    entries: list[Entry]
    policies: list[Entry]  # those that it brings with it, and its Namespace
    upgrade_hooks: list[Entry]
    elsewhere: dict[str, str]  # each object of another namespace, and which that is

    @property
    def has_chart(self) -> bool:
        return any(entry.from_chart for entry in self.entries)

    @property
    def resources(self) -> list[Entry]:
        return [entry for entry in self.entries if not hook_events(entry)]

    def hooks(self, event: str) -> list[Entry]:
        """In the order in which Helm runs them."""
        entries = self.upgrade_hooks if event.endswith("upgrade") else self.entries
        return sorted(
            (each for each in entries if event in hook_events(each)),
            key=lambda each: (_weight(each), name_of(each.body)),
        )

    @property
    def autoscaled(self) -> dict[str, tuple[int, int]]:
        """The least and the most replicas of each autoscaler's target."""
        specs = [each.body.get("spec") for each in self.resources if each.body["kind"] == "HorizontalPodAutoscaler"]
        return {
            f"{dig(spec, 'scaleTargetRef', 'kind')}/{dig(spec, 'scaleTargetRef', 'name')}": (least, most)
            for spec in specs
            if isinstance(least := dig(spec, "minReplicas") or 1, int)
            and isinstance(most := dig(spec, "maxReplicas"), int)
        }


def hook_events(entry: Entry) -> set[str]:
    return _words(entry.body, _HOOK)


def goes_after_success(entry: Entry) -> bool:
    return "hook-succeeded" in _words(entry.body, f"{_HOOK}-delete-policy")


def read_application(paths: Sequence[Path], rendering: Rendering) -> Application:
    entries = [entry for path in paths for entry in sources.read(path, rendering)]
    named = ", ".join(map(str, paths))
    if not entries:
        raise BadInput(f"{named}: there is no manifest in it")
    home = _home(entries, [each for each in entries if next(pods_in(each.body), None)], rendering.namespace, named)
    upgrades = entries
    # A chart may render its hooks for upgrades only when told that it is one.
    if charts := [path for path in paths if sources.is_chart(path)]:
        upgrading = dataclasses.replace(rendering, upgrade=True)
        upgrades = [each for path in charts for each in sources.read(path, upgrading)]
        upgrades += [each for each in entries if not each.from_chart]
    at_home = _at_home(entries, home)
    is_policy = [each.body["kind"] in (*POLICY_KINDS, "Namespace") for each in at_home]
    return Application(
        [each for each, policy in zip(at_home, is_policy, strict=True) if not policy],
        [each for each, policy in zip(at_home, is_policy, strict=True) if policy],
        [each for each in _at_home(upgrades, home) if hook_events(each)],
        {
            each.title: place
            for each in entries
            if (place := _namespace(each)) not in (None, home) and each.body["kind"] != "Namespace"
        },
    )


def read_policy(paths: Sequence[Path], rendering: Rendering) -> list[Entry]:
    """Quotas and limit ranges, with the labels of their Namespace and the classes that they name."""
    found = []
    for path in paths:
        entries = sources.read(path, dataclasses.replace(rendering, values=()))
        policies = policies_among(entries, path)
        spanned = {_namespace(each) for each in policies} - {None}
        home = _home(entries, policies, rendering.namespace if len(spanned) > 1 else None, str(path))
        wanted = (*POLICY_KINDS, "Namespace", "PriorityClass", "RuntimeClass", "StorageClass")
        found += [each for each in _at_home(entries, home) if each.body["kind"] in wanted]
    return found


def policies_among(entries: list[Entry], path: Path) -> list[Entry]:
    """Other objects are passed over, but not a policy whose kind is misspelt."""
    known = {kind.lower(): kind for kind in POLICY_KINDS}
    for entry in (each for each in entries if each.body["kind"] not in POLICY_KINDS):
        for near in difflib.get_close_matches(entry.body["kind"].lower(), known, 1, 0.88):
            raise BadInput(f'{entry.source}: there is no kind "{entry.body["kind"]}": do you mean {known[near]}?')
    if not (policies := [each for each in entries if each.body["kind"] in POLICY_KINDS]):
        raise BadInput(f"{path}: there is no ResourceQuota or LimitRange in it")
    return policies


def as_namespaced(policy: Json) -> Json:
    """For one namespace, a quota that spans several is a plain one."""
    if policy["kind"] != "ClusterResourceQuota":
        return policy
    return {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": name_of(policy)},
        "spec": quota_spec(policy),
    }


def _home(entries: list[Entry], deciding: list[Entry], chosen: str | None, named: str) -> str | None:
    """The one namespace that is played."""
    spanned = sorted(set(filter(None, map(_namespace, deciding))))
    if chosen and spanned and chosen not in spanned:
        raise BadInput(f'{named}: nothing to play is in the namespace "{chosen}"; it has: {", ".join(spanned)}')
    if len(spanned) > 1 and not chosen:
        shown = ", ".join(spanned[:10]) + (", ..." if spanned[10:] else "")
        raise BadInput(
            f"{named}: it spans several namespaces, each with quotas of its own: {shown}. Choose one with --namespace."
        )
    others = {_namespace(each) for each in entries} - {None, "kube-system"}
    return chosen or (spanned[0] if spanned else others.pop() if len(others) == 1 else "default")


def _at_home(entries: list[Entry], home: str | None) -> list[Entry]:
    """Of two objects with one name, the later stands, as with kubectl apply."""
    kept = {}
    for number, entry in enumerate(entries):
        if _namespace(entry) in (None, home):
            metadata = {key: value for key, value in entry.body["metadata"].items() if key != "namespace"}
            identity = (entry.body["apiVersion"].partition("/")[0], entry.title, *sorted(hook_events(entry)))
            kept[identity if name_of(entry.body) else (number,)] = dataclasses.replace(
                entry, body={**entry.body, "metadata": metadata}
            )
    return list(kept.values())


def _namespace(entry: Entry) -> str | None:
    return name_of(entry.body) if entry.body["kind"] == "Namespace" else entry.body["metadata"].get("namespace") or None


def _words(item: Json, annotation: str) -> set[str]:
    return {word.strip() for word in str(dig(item, "metadata", "annotations", annotation) or "").split(",")} - {""}


def _weight(entry: Entry) -> int:
    weight = str(dig(entry.body, "metadata", "annotations", f"{_HOOK}-weight"))
    return int(weight) if weight.lstrip("-").isdigit() else 0
