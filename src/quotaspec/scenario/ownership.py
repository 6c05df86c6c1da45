"""Which objects and names are a scenario's own, and removing them."""

from dataclasses import dataclass

from filelock import FileLock

from quotaspec.kube.discovery import Kind
from quotaspec.model import labels
from quotaspec.model.errors import Broken, Missing, Slip
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import CLAIMS, NAMESPACES, PODS, RESOURCE_CLAIMS, REVISIONS, SYSTEM_CLASSES, Role
from quotaspec.policy.cluster import Cluster

_AT_ONCE = {"propagationPolicy": "Background", "gracePeriodSeconds": "0"}
ANY_KIND = ""


@dataclass(frozen=True)
class Made:
    kind: Kind
    namespace: str
    name: str

    @property
    def path(self) -> str:
        return self.kind.path(self.namespace, self.name)


class Ownership:
    def __init__(self, cluster: Cluster, parent: "Ownership | None" = None) -> None:
        self._cluster = cluster
        self.namespace, self.making = cluster.take_namespace()
        self.namespaces = [self.namespace]
        self.current = self.namespace  # where requests go, in a scenario with several projects
        self.made: list[Made] = []
        self.aliases: dict[tuple[str, str], Json] = {}  # resource and alias: the object that a controller made
        self.classes: set[str] = set()  # the words that stand for cluster-wide objects of the scenario's own
        self._used: set[tuple[str, str]] = set()  # each resource and name that the scenario has made, tried or seen
        self._finalizers: dict[Made, set[str]] = {}  # those that the scenario itself set
        self._parent = parent  # whose turn to disrupt this one shares
        self._disruption: FileLock = parent._disruption if parent else FileLock(cluster.folder / "disruption.lock")

    @property
    def labels(self) -> dict[str, str]:
        return self._cluster.owner(self.namespace)

    def own(self, name: str) -> str:
        return name if self.namespace in name or name in SYSTEM_CLASSES else f"{self.namespace}-{name}"

    def add(self, kind: Kind, namespace: str, name: str) -> None:
        self.made.append(Made(kind, namespace, name))
        self.use(kind.resource, name)
        if kind.resource == NAMESPACES and name not in self.namespaces:
            self.namespaces.append(name)

    def note_finalizers(self, made: Made, sent: Json) -> None:
        if finalizers := dig(sent, "metadata", "finalizers"):
            self._finalizers.setdefault(made, set()).update(finalizers)

    def use(self, resource: str, *names: str) -> None:
        self._used.update((resource, name) for name in names)

    def has_used(self, kind: Kind, name: str) -> bool:
        """Whether the scenario used this name for this kind, or a controller would derive it from one that it used."""
        if {(kind.resource, name), (ANY_KIND, name)} & self._used or name in self._cluster.facts(kind).default_names:
            return True
        roles = (Role.WORKLOAD, Role.POD) if kind.resource in (CLAIMS, RESOURCE_CLAIMS) else (Role.WORKLOAD,)
        known = self._cluster.platform.kinds
        makers = (used for resource, used in self._used if resource in known and known[resource].role in roles)
        return kind.resource in self._derived_resources and any(f"-{maker}-" in f"-{name}" for maker in makers)

    @property
    def _derived_resources(self) -> set[str]:
        made = {resource for facts in self._cluster.platform.kinds.values() for resource in facts.makes}
        return {*made, CLAIMS, RESOURCE_CLAIMS, REVISIONS}

    def has_made(self, kind: Kind, name: str) -> bool:
        return any((each.kind.resource, each.name) == (kind.resource, name) for each in self.made)

    def real_name(self, kind: Kind, name: str) -> str:
        is_view = kind.resource in self._cluster.platform.quota_views
        if is_view or (not kind.namespaced and self.has_made(kind, self.own(name))):
            return self.own(name)
        return name_of(self.aliases.get((kind.resource, name), {})) or name

    def meant(self, kind: Kind, name: str, items: list[Json]) -> list[Json]:
        """An alias stands for one object, and not for a successor that a controller gives the same name."""
        uid = dig(self.aliases.get((kind.resource, name)), "metadata", "uid")
        return [item for item in items if uid in (None, item["metadata"].get("uid"))]

    def own_object(self, kind: Kind, name: str) -> str:
        """The real name of an object that the scenario may change."""
        real = self.real_name(kind, name)
        if not real or not (kind.namespaced or self.has_made(kind, real)):
            raise Broken(f'{kind.kind} "{name}" is not this scenario\'s own, so it is left alone')
        self.use(kind.resource, real)
        return real

    def namespace_of(self, project: str) -> str:
        from_file = name_of(self.aliases.get((NAMESPACES, project), {}))
        namespace = self.namespace if project == "main" else from_file or self.own(project)
        if namespace not in self.namespaces:
            raise Slip(f'the scenario has made no project "{project}"')
        return namespace

    def disrupt(self, what: str) -> None:
        """Claim the right to affect the whole cluster. Such scenarios take turns."""
        if not self._cluster.may_disrupt:
            raise Missing(f"needs disruption, for {what}; see --allow-disruption")
        self._disruption.acquire()

    def require_namespace(self) -> None:
        """In a namespace that is gone, everything is absent and nothing is charged."""
        path = self._cluster.kinds[self._cluster.platform.namespace_resource].path(name=self.current)
        answer = self._cluster.api.request("GET", path)
        if not answer.accepted or dig(answer.body, "metadata", "deletionTimestamp"):
            raise Broken(f"the project {self.current} was removed while the scenario ran: was the run swept?")

    def release(self, *, keep: bool) -> None:
        """Start removing what was made, without waiting. Throwaway clusters keep namespaces, which go slowly."""
        try:
            if keep:
                self._keep()
            else:
                self._remove()
        finally:
            if not self._parent:
                self._disruption.release(force=True)

    def _keep(self) -> None:
        for made in (each for each in self.made if not each.kind.namespaced):
            if made.kind.resource == NAMESPACES:
                self._cluster.platform.mark(made.name, {labels.KEPT: "true"})
            else:
                patch = {"metadata": {"annotations": {labels.KEPT: "true"}}}
                self._cluster.api.request("PATCH", made.path, patch, repeatable=True)

    def _remove(self) -> None:
        cluster = self._cluster
        for made, ours in self._finalizers.items():  # no controller will remove these
            item = cluster.api.request("GET", made.path).body
            if name_of(item):
                others = [each for each in item["metadata"].get("finalizers") or () if each not in ours]
                patch = {"metadata": {"finalizers": others}}
                cluster.api.request("PATCH", made.path, patch, repeatable=True)
        for made in filter(self._must_go, reversed(self.made)):
            kind = cluster.kinds[cluster.platform.namespace_resource] if made.kind.resource == NAMESPACES else made.kind
            cluster.api.request("DELETE", kind.path(made.namespace, made.name), query=_AT_ONCE, repeatable=True)

    def _must_go(self, made: Made) -> bool:
        kind = made.kind
        if self._cluster.handle.throwaway:  # left alone, a workload would keep asking for the pods that it was refused
            is_workload = self._cluster.facts(kind).role is Role.WORKLOAD
            return is_workload or not (kind.namespaced or kind.resource == NAMESPACES)
        # A pod on a node with no machine would hold up its namespace for all of its grace period.
        return not kind.namespaced or (kind.resource == PODS and self._disruption.is_locked)
