"""Keeping a scenario's requests in step with its policies, so that no request meets an out-of-date one."""

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import named, wait
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, dig, maps_in, name_of
from quotaspec.model.pods import manifest, pod_spec
from quotaspec.policy import barrier
from quotaspec.policy.cluster import FURNITURE, Cluster
from quotaspec.policy.counting import CLUSTER_QUOTAS, catch_up, counted_kind, quota_limits, uncounted
from quotaspec.session.cleanup import NAMESPACES

QUOTAS = ("resourcequotas", CLUSTER_QUOTAS)
_ALWAYS = {barrier.QUOTA.name, barrier.LIMITS.name, barrier.CLUSTER_QUOTA.name}
_POD_CLASSES = {"PriorityClass": "priorityClassName", "RuntimeClass": "runtimeClassName"}


class Policies:
    def __init__(self, cluster: Cluster, api: Api, namespaces: list[str]) -> None:
        self._cluster, self._api, self._namespaces = cluster, api, namespaces
        self._behind: set[str] = set()  # the probes whose caches may not have seen the latest change
        self._furnished: set[tuple[str, str]] = set()
        self._cluster_quotas: set[str] = set()
        self._has_objects = False
        self.openshift_override = False

    def furnish(self, namespace: str, resource: str) -> None:
        if resource in FURNITURE and (namespace, resource) not in self._furnished:
            self._cluster.await_furniture(namespace, resource)
            self._furnished.add((namespace, resource))

    def changed(self, resource: str) -> None:
        """Note that objects of this kind were seen to change. If they are policies, the next request waits for it."""
        self._behind.update(probe.name for probe in barrier.PROBES if probe.policy == resource)

    def before(self, kind: Kind, namespace: str, body: Json) -> None:
        if kind.resource in QUOTAS:
            self._before_quota(kind, namespace, body)
        elif kind.resource != "limitranges":
            self._has_objects = True
        if any("containers" in part for part in maps_in(body)):
            self.furnish(namespace, "serviceaccounts")
        self.enforce(openshift=kind.group.endswith("openshift.io") and kind.namespaced)

    def after(self, kind: Kind, namespace: str, item: Json | None) -> None:
        """Return once a write is in force. The item is what was written, unless it was a deletion or a status."""
        self.changed(kind.resource)
        if item and kind.resource in QUOTAS:
            self._cluster_quotas.update([] if kind.namespaced else [name_of(item)])
            self.await_status(kind, namespace, name_of(item))
        elif item and kind.kind in _POD_CLASSES:
            self._await_class(namespace, _POD_CLASSES[kind.kind], name_of(item))
        elif item and kind.kind == "CustomResourceDefinition":
            self._await_kind(name_of(item))
        elif item and kind.kind == "Namespace":
            for name in self._cluster_quotas:
                self.await_status(self._cluster.kinds[CLUSTER_QUOTAS], namespace, name)
        self.enforce()

    def around_command(self, namespace: str, *, done: bool) -> None:
        """A command may make anything, policies included."""
        self._has_objects = True
        for resource in FURNITURE:
            self.furnish(namespace, resource)
        if done:
            self.await_status(self._cluster.kinds["resourcequotas"], namespace)
        self.enforce(openshift=self._cluster.openshift)

    def await_status(self, kind: Kind, namespace: str, name: str = "") -> None:
        self.changed(kind.resource)
        query = named(name) if name else None
        wait(self._api, kind.path(namespace), self._uncounted, self._cluster.timeout, query)

    def enforce(self, *, openshift: bool = False) -> None:
        due = _ALWAYS | {probe.name for probe in barrier.OPENSHIFT_PROBES if openshift}
        due |= {barrier.OVERRIDE.name} if self.openshift_override else set()
        for probe in barrier.PROBES:
            if probe.name in self._behind & due:
                self._cluster.barrier.enforces(probe)
                self._behind.remove(probe.name)

    def _uncounted(self, quotas: list[Json]) -> str | None:
        for quota in quotas:
            if selector := dig(quota, "spec", "selector"):
                selected = self._selected(selector)
                listed = {entry["namespace"] for entry in dig(quota, "status", "namespaces") or ()}
                if listed != selected:
                    return f'Cluster quota "{name_of(quota)}" counts {sorted(listed)}, not {sorted(selected)}.'
                if not selected:
                    return None
        return uncounted(quotas, self._cluster.kinds)

    def _selected(self, selector: Json) -> set[str]:
        """The projects that a cluster quota's selector matches. The controller adds them to its status one by one."""
        terms = [f"{key}={value}" for key, value in selector["labels"]["matchLabels"].items()]
        for term in selector["labels"].get("matchExpressions") or ():
            forms = {"Exists": "{key}", "DoesNotExist": "!{key}", "In": "{key} in ({0})", "NotIn": "{key} notin ({0})"}
            terms.append(forms[term["operator"]].format(",".join(term.get("values") or ()), key=term["key"]))
        wanted = (selector.get("annotations") or {}).items()
        projects = self._api.get(NAMESPACES, {"labelSelector": ",".join(terms)})["items"]
        return {name_of(each) for each in projects if wanted <= each["metadata"].get("annotations", {}).items()}

    def _before_quota(self, kind: Kind, namespace: str, body: Json) -> None:
        kinds = self._cluster.kinds
        counted = {each for key in quota_limits(body) if (each := counted_kind(key, kinds))} - {kind}
        for project in [namespace] if kind.namespaced else self._namespaces:
            for each in counted:
                self.furnish(project, each.resource)
        present = {each for each in counted if self._has_objects or each.custom or each.resource in FURNITURE}
        if kind.namespaced and present and catch_up(self._api, kinds, namespace, present, self._cluster.timeout):
            self.changed(kind.resource)

    def _await_class(self, namespace: str, field: str, name: str) -> None:
        """Admission looks classes up in a cache too, and until it has this one it refuses pods that name it."""
        self.furnish(namespace, "serviceaccounts")
        pod = manifest("Pod", "probe", spec={**pod_spec(), field: name})
        for _ in attempts(self._cluster.timeout):
            answer = self._api.request("POST", self._cluster.kinds["pods"].path(namespace), pod, {"dryRun": "All"})
            if not (name in answer.message and "found" in answer.message):
                return
        raise Broken(f"admission did not learn of the class: {answer}")

    def _await_kind(self, resource: str) -> None:
        for _ in attempts(self._cluster.timeout):
            self._cluster.kinds.forget()
            if self._cluster.kinds.find(resource):
                return
        raise Broken(f"{resource} was defined, but is not served")
