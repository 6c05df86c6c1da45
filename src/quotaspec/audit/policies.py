"""The quotas and limit ranges that apply in one namespace."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from quotaspec.audit.copies import as_text
from quotaspec.model.fields import Json, dig, name_of, selects
from quotaspec.model.quotas import quota_limits, quota_shares, quota_spec, quota_status

CLUSTER_QUOTA = "ClusterResourceQuota"
CLUSTER_PREFIX = "quotaspec-cluster."
Projects = Mapping[str, Json | None]
"""Every namespace that is known, with its labels and annotations if this user may see them."""


@dataclass(frozen=True)
class Quota:
    """As one namespace sees it."""

    kind: str
    name: str
    hard: dict[str, str]
    scope: str  # its scopes and scope selector, as JSON
    status: Json | None  # this namespace's share; None for one that is only proposed
    version: str = ""
    total: Json = field(default_factory=dict)  # the hard and used figures of all of it, which admission goes by
    shares: Mapping[str, Json] = field(default_factory=dict)  # the usage of each project that a cluster quota selects
    strays: tuple[str, ...] = ()  # the projects that a cluster quota counts, and does not select

    @property
    def title(self) -> str:
        return f"{self.kind}/{self.name}"

    @property
    def copy_name(self) -> str:
        """The copy of a cluster quota is a plain one, and the project's own may have the same name."""
        return CLUSTER_PREFIX + self.name if self.kind == CLUSTER_QUOTA else self.name

    @classmethod
    def of(cls, item: Json, namespace: str, selected: Iterable[str] = ()) -> Self:
        spec, shares = quota_spec(item), quota_shares(item)
        scope = as_text({name: spec[name] for name in ("scopes", "scopeSelector") if spec.get(name)})
        version = dig(item, "metadata", "resourceVersion")
        return cls(
            item["kind"].removeprefix("Applied"),
            name_of(item),
            {key: str(amount) for key, amount in quota_limits(item).items()},
            scope,
            shares.get(namespace, {}) if version else None,
            version or "",
            quota_status(item),
            {name: dig(shares, name, "used") or {} for name in selected},
            tuple(sorted(shares.keys() - {namespace, *selected})),
        )


@dataclass
class Policy:
    quotas: dict[str, Quota] = field(default_factory=dict)  # by title
    limit_ranges: dict[str, str] = field(default_factory=dict)  # by name, each spec as JSON

    def __bool__(self) -> bool:
        return bool(self.quotas or self.limit_ranges)

    def add(self, item: Json, namespace: str, selected: Iterable[str] = ()) -> None:
        """It takes the place of one of the same kind and name."""
        if item["kind"] == "LimitRange":
            self.limit_ranges[name_of(item)] = as_text(item.get("spec") or {})
            return
        quota = Quota.of(item, namespace, selected)
        if earlier := self.quotas.get(quota.title):  # what other projects use stays as it is
            same_scope = earlier.scope == quota.scope
            quota = replace(
                quota, shares={name: earlier.shares.get(name, {}) if same_scope else {} for name in selected}
            )
        self.quotas[quota.title] = quota

    def copy(self) -> "Policy":
        return Policy(dict(self.quotas), dict(self.limit_ranges))


def projects_of(cluster_quota: Json, projects: Projects, *, all_known: bool) -> list[str]:
    """Those that it selects. Where that cannot be seen, its status is believed."""
    selector = dig(cluster_quota, "spec", "selector") or {}

    def is_selected(metadata: Json) -> bool:
        annotated = (selector.get("annotations") or {}).items() <= (metadata.get("annotations") or {}).items()
        return annotated and selects(selector.get("labels") or {}, {"metadata": metadata})

    unseen = [name for name in quota_shares(cluster_quota) if projects.get(name) is None]
    seen = [name for name, metadata in projects.items() if metadata is not None and is_selected(metadata)]
    return seen if all_known else [*seen, *unseen]
