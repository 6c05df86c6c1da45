"""The policy that --policy proposes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from quotaspec.audit.policies import CLUSTER_QUOTA, Policy, Projects, projects_of
from quotaspec.fit import sources
from quotaspec.fit.application import as_namespaced, policies_among
from quotaspec.fit.sources import Entry, Rendering
from quotaspec.kube.api import DRY_RUN
from quotaspec.model.errors import BadInput, Slip
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.policy.cluster import Cluster

_SELECTOR_FORM = "spec.selector must have labels or annotations, and labels must have matchLabels or matchExpressions"


@dataclass
class Proposal:
    entries: list[Entry] = field(default_factory=list)

    @classmethod
    def read(cls, paths: Sequence[Path]) -> Self:
        entries = [each for path in paths for each in policies_among(sources.read(path, Rendering()), path)]
        return cls([Entry(each.source, _without_state(each.body)) for each in entries])

    def scope(self, asked: Collection[str]) -> list[str]:
        """The namespaces to audit; none stands for all. No part of the proposal may go unheeded."""
        homes = {each.source: _home(each.body) for each in self.entries}
        for source, home in homes.items():
            if home and asked and home not in asked:
                raise BadInput(f'{source}: it is for the namespace "{home}". Name that too, or remove that line.')
        every_home = [_home(each.body) for each in self.entries]
        return list(dict.fromkeys(asked or (every_home if all(every_home) else ())))

    def require_homes(self, existing: Collection[str]) -> None:
        for entry in self.entries:
            if (home := _home(entry.body)) and home not in existing:
                raise BadInput(f'{entry.source}: it is for the namespace "{home}", which this user does not see')

    def require_projects(self, audited: Collection[str], projects: Projects | None) -> None:
        """Takes all the cluster's projects, if this user sees them: the room under a cluster quota depends on each."""
        for entry in (each for each in self.entries if each.body["kind"] == CLUSTER_QUOTA):
            if not _is_selector(dig(entry.body, "spec", "selector")):
                raise BadInput(f"{entry.source}: {entry.title} is invalid: {_SELECTOR_FORM}")
            if projects is None:
                raise BadInput(f"to tell which projects {entry.title} would select, this user must list namespaces")
            if set(audited).isdisjoint(projects_of(entry.body, projects, all_known=True)):
                raise BadInput(f"{entry.source}: {entry.title} selects none of the namespaces that are audited")

    def check(self, throwaway: Cluster) -> None:
        for entry in self.entries:
            body: Json = as_namespaced(entry.body) | {"metadata": {"name": name_of(entry.body)}}
            kind = throwaway.kinds[body["kind"]]
            try:
                throwaway.check_fields(kind, body)
            except Slip as slip:
                raise BadInput(f"{entry.source}: {entry.title} is invalid: {slip}") from None
            answer = throwaway.api.request("POST", kind.path("default"), body, {**DRY_RUN, "fieldValidation": "Strict"})
            if not answer.accepted:
                raise BadInput(f"{entry.source}: {entry.title} is invalid: {answer.message}")

    def applied(self, policy: Policy, namespace: str, projects: Projects) -> Policy:
        changed = policy.copy()
        for item in (each.body for each in self.entries):
            if item["kind"] == CLUSTER_QUOTA:
                self._apply_cluster_quota(item, changed, namespace, projects)
            elif _home(item) in ("", namespace):
                changed.add(item, namespace)
        return changed

    @staticmethod
    def _apply_cluster_quota(item: Json, policy: Policy, namespace: str, projects: Projects) -> None:
        selected = projects_of(item, projects, all_known=True)
        if namespace in selected:
            policy.add(item, namespace, selected)
        else:
            policy.quotas.pop(f"{CLUSTER_QUOTA}/{name_of(item)}", None)


def _is_selector(selector: object) -> bool:
    """The throwaway cluster has no such kind to ask about, and a misplaced field would select every project."""
    if not isinstance(selector, dict):
        return False
    labels, annotations = selector.get("labels") or {}, selector.get("annotations") or {}
    if not (isinstance(labels, dict) and isinstance(annotations, dict)):
        return False
    terms = labels.get("matchExpressions") or []
    return (
        bool(selector.get("labels") is not None or annotations)
        and labels.keys() <= {"matchLabels", "matchExpressions"}
        and isinstance(labels.get("matchLabels") or {}, dict)
        and isinstance(terms, list)
        and all(isinstance(each, dict) and each.keys() >= {"key", "operator"} for each in terms)
    )


def _home(item: Json) -> str:
    return "" if item["kind"] == CLUSTER_QUOTA else dig(item, "metadata", "namespace") or ""


def _without_state(item: Json) -> Json:
    """A file may be an export."""
    metadata = {"name": name_of(item), "namespace": _home(item)}
    return {**{key: value for key, value in item.items() if key != "status"}, "metadata": metadata}
