"""Reading the user's cluster. Every request here is a GET, and a list takes one for each thousand objects."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from quotaspec.audit import objects
from quotaspec.audit.objects import CONTROLLER_RESOURCES, Classes, Controller, Held, Pod
from quotaspec.audit.policies import Policy, projects_of
from quotaspec.audit.proposal import Proposal
from quotaspec.audit.results import NotChecked
from quotaspec.kube.discovery import Kind
from quotaspec.model import kinds
from quotaspec.model.errors import BadInput, Broken, ClusterLost
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import AUTOSCALERS, CLAIMS, LIMIT_RANGES, NAMESPACES, PODS, QUOTAS
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import counted_kind
from quotaspec.policy.openshift import APPLIED_QUOTAS, CLUSTER_QUOTAS, PROJECTS
from quotaspec.policy.sentinels import CHARGED_BY_CONTENT

PAGE = 1000
_FEW = 10  # namespaces, which are less work for the server one by one
_FOR_WORKLOADS = (PODS, CLAIMS, AUTOSCALERS, *CONTROLLER_RESOURCES)
Advance = Callable[[str, int, int], None]
"""Is told what is being done, how much of it has been, and how much there is."""


class _Forbidden(NotChecked):
    pass


@dataclass
class Namespace:
    name: str
    policy: Policy = field(default_factory=Policy)
    proposed: Policy | None = None
    pods: list[Pod] = field(default_factory=list)
    controllers: list[Controller] = field(default_factory=list)
    most_replicas: dict[str, int] = field(default_factory=dict)  # of each autoscaler's target
    held: dict[str, list[Held]] = field(default_factory=lambda: defaultdict(list))  # by resource
    unread: dict[str, NotChecked] = field(default_factory=dict)  # the same

    def require(self, *resources: str) -> None:
        for resource in resources:
            if resource in self.unread:
                raise self.unread[resource]


class Live:
    def __init__(self, cluster: Cluster, asked: Collection[str], proposal: Proposal, advance: Advance) -> None:
        self._cluster, self._proposal, self._advance = cluster, proposal, advance
        self.lost: ClusterLost | None = None
        self.unread: dict[str, NotChecked] = {}  # cluster-wide resources
        self._resources: dict[str, str | NotChecked | None] = {}
        self._projects: dict[str, Json | None] = {}
        self._served = {kind.resource: kind for kind in cluster.kinds.all()}
        self._asked = asked
        self.names = self._find_namespaces(asked)
        proposal.require_homes(self.names)
        proposal.require_projects(self.names, None if NAMESPACES in self.unread else self._projects)
        self._classes = self._read_classes()

    @property
    def countable(self) -> list[str]:
        return [resource for resource in self._served if self.resource_of(f"count/{resource}")]

    def resource_of(self, key: str) -> str | None:
        """What a quota's key counts on this cluster."""
        if key not in self._resources:
            try:
                kind = counted_kind(key, self._cluster)
                self._resources[key] = kind.resource if kind else None
            except Broken as error:
                self._resources[key] = NotChecked(str(error), unwell=True)
        if isinstance(found := self._resources[key], NotChecked):
            raise found
        return found

    def look(self, names: Collection[str]) -> dict[str, Namespace]:
        """Quotas are read before what they count."""
        look = {name: Namespace(name) for name in names}
        for resource in (QUOTAS, LIMIT_RANGES):
            self._read(resource, look, lambda namespace, item: namespace.policy.add(item, namespace.name))
        self._read_cluster_quotas(look)
        wanted: dict[str, dict[str, Namespace]] = defaultdict(dict)
        for namespace in look.values():
            if self._proposal.entries:
                namespace.proposed = self._proposal.applied(namespace.policy, namespace.name, self._projects)
            for resource in self._needed_by(namespace):
                wanted[resource][namespace.name] = namespace
        for done, (resource, namespaces) in enumerate(wanted.items()):
            self._advance(f"Listing {resource}", done, len(wanted))
            self._read(resource, namespaces, self._keeper(resource))
        return look

    def _needed_by(self, namespace: Namespace) -> Iterator[str]:
        for policy in filter(None, (namespace.policy, namespace.proposed)):
            for resource in _FOR_WORKLOADS:
                if resource in self._served:
                    yield resource
                elif self._cluster.kinds.registered(resource.partition(".")[2]) and resource != kinds.CRON_JOBS:
                    namespace.unread[resource] = NotChecked(f"the API of {resource} is down", unwell=True)
            for key in (key for quota in policy.quotas.values() for key in quota.hard):
                with contextlib.suppress(NotChecked):  # the check of that key says so
                    yield from filter(None, [self.resource_of(key)])

    def _keeper(self, resource: str) -> Callable[[Namespace, Json], None]:
        tally = objects.held("", {})

        def keep(namespace: Namespace, item: Json) -> None:
            if resource == PODS:
                namespace.pods.append(pod := objects.pod(item, self._classes))
                namespace.held[PODS].append(pod.held)
                return
            namespace.held[resource].append(objects.held(resource, item) if resource in CHARGED_BY_CONTENT else tally)
            if resource in CONTROLLER_RESOURCES and (item["spec"].get("template") or item["spec"].get("jobTemplate")):
                namespace.controllers.append(objects.controller(resource, item, self._classes))
            elif resource == AUTOSCALERS:
                target = item["spec"]["scaleTargetRef"]
                namespace.most_replicas[f"{target['kind']}/{target['name']}"] = item["spec"]["maxReplicas"]

        return keep

    def _read(self, resource: str, look: dict[str, Namespace], keep: Callable[[Namespace, Json], None]) -> None:
        def read_one(namespace: Namespace) -> None:
            try:
                for item in self._list(resource, namespace.name):
                    keep(namespace, item)
            except NotChecked as error:
                namespace.unread[resource] = error

        try:
            if len(look) > _FEW and resource != APPLIED_QUOTAS:
                for item in self._list(resource):
                    if namespace := look.get(item["metadata"]["namespace"]):
                        keep(namespace, item)
                return
        except _Forbidden:
            pass
        except NotChecked as error:
            for namespace in look.values():
                namespace.unread[resource] = error
            return
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(read_one, look.values()))

    def _read_cluster_quotas(self, look: dict[str, Namespace]) -> None:
        def selected(item: Json) -> list[str]:
            return projects_of(item, self._projects, all_known=NAMESPACES not in self.unread)

        if not self._cluster.kinds.registered(CLUSTER_QUOTAS.partition(".")[2]):
            return
        self._read_projects()  # again, or one that has come since would put the total in the wrong
        try:
            for item in list(self._list(CLUSTER_QUOTAS)):
                projects = selected(item)
                for name in look.keys() & projects:
                    look[name].policy.add(item, name, projects)
        except NotChecked:
            self._read(APPLIED_QUOTAS, look, lambda each, item: each.policy.add(item, each.name, selected(item)))

    def _read_projects(self) -> list[Json]:
        """A user of OpenShift who may not list namespaces is shown their own projects."""
        if items := self._list_if_allowed(NAMESPACES) or self._list_if_allowed(PROJECTS):
            self._projects = {
                name_of(each): {key: each["metadata"].get(key) for key in ("labels", "annotations")} for each in items
            }
        return items

    def _find_namespaces(self, asked: Collection[str]) -> list[str]:
        ending = {name_of(each) for each in self._read_projects() if "deletionTimestamp" in each["metadata"]}
        if self._projects and (unknown := [name for name in asked if name not in self._projects]):
            raise BadInput(f'this user sees no namespace "{unknown[0]}" at {self._cluster.api.server}')
        if not self._projects:
            policies = [] if asked else [*self._list_if_allowed(QUOTAS), *self._list_if_allowed(LIMIT_RANGES)]
            names = (
                asked or [each["metadata"]["namespace"] for each in policies] or [self._cluster.api.context.namespace]
            )
            self._projects = dict.fromkeys(names)
        return sorted(set(asked or self._projects) - ending)

    def _read_classes(self) -> Classes:
        priorities = [each for each in self._list_if_allowed(kinds.PRIORITY_CLASSES) if each.get("globalDefault")]
        storage = [each for each in self._list_if_allowed(kinds.STORAGE_CLASSES) if kinds.is_default_class(each)]
        return Classes(
            name_of(min(priorities, key=lambda each: each["value"])) if priorities else None,
            name_of(max(storage, key=lambda each: each["metadata"]["creationTimestamp"])) if storage else None,
            {name_of(each): dig(each, "overhead", "podFixed") for each in self._list_if_allowed(kinds.RUNTIME_CLASSES)},
        )

    def _list_if_allowed(self, resource: str) -> list[Json]:
        try:
            return list(self._list(resource)) if resource in self._served else []
        except NotChecked as error:
            self.unread[resource] = error
            return []

    def _list(self, resource: str, namespace: str | None = None) -> Iterator[Json]:
        kind: Kind | None = self._served.get(resource)
        if kind is None:
            raise NotChecked(f"{resource} are not served", unwell=True)
        is_policy = resource in (QUOTAS, LIMIT_RANGES, APPLIED_QUOTAS)
        whole = is_policy or not kind.namespaced or resource in (*_FOR_WORKLOADS, *CHARGED_BY_CONTENT)
        api, query = self._cluster.api if whole else self._cluster.api.metadata_only(), {"limit": str(PAGE)}
        while not self.lost:
            try:
                answer = api.request("GET", kind.path(namespace), query=query)
            except ClusterLost as error:
                self.lost = error
                break
            except Broken as error:
                raise NotChecked(f"could not list {resource}: {error}", unwell=True) from None
            if answer.status == 401:
                self.lost = ClusterLost(f"{api.server} no longer accepts the credentials")
                break
            if answer.status == 403:
                raise _Forbidden(f"may not list {resource}")
            if not answer.accepted:
                raise NotChecked(f"could not list {resource}: {answer}", unwell=True)
            yield from map(kind.typed, answer.body.get("items") or ())
            if not (rest := dig(answer.body, "metadata", "continue")):
                return
            query["continue"] = rest
        raise NotChecked("the connection was lost before all was read")
