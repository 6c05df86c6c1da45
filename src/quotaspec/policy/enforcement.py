"""Keeping a scenario's requests in step with its policies, so that no request meets an out-of-date one."""

import contextlib

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model.errors import Missing
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import ACCOUNTS, DEFINITIONS, LIMIT_RANGES, NAMESPACES, QUOTAS, Role
from quotaspec.model.pods import pods_in
from quotaspec.model.quotas import quota_limits
from quotaspec.policy import admission
from quotaspec.policy.ailments import COUNTING, NOT_COUNTING
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import catch_up, counted_kind, status_complaint
from quotaspec.policy.platform import DEFAULT_OBJECTS


class Enforcement:
    def __init__(self, cluster: Cluster, api: Api, namespaces: list[str], seconds: float) -> None:
        self._cluster, self._api, self._namespaces, self._seconds = cluster, api, namespaces, seconds
        self._behind: set[str] = set()  # the probes whose caches may not have seen the latest change
        self._rules_behind: dict[str, Kind] = {}  # the same for webhooks and admission policies
        self._complete: dict[tuple[str, str], int] = {}  # by namespace and resource, the default objects that have come
        self._spanning_quotas: set[tuple[Kind, str]] = set()
        self._uncounted: list[Subject] = []  # the quotas that were written while the controllers were stopped
        self._has_objects = False
        self._own_policies: set[str] = set()  # the resources of those that the scenario has written
        self.quota_resources: set[str] = set()  # the kinds of quota that apply to the scenario
        self.opted_in = False

    @property
    def has_own_policies(self) -> bool:
        return bool(self._own_policies)

    def ailments(self) -> list[str]:
        """What the run has found this cluster not to do with the kinds of policy that the scenario has."""
        cluster = self._cluster
        probes = [each for each in cluster.probes if each.policy in self._own_policies and each.unenforced]
        uncounted = [NOT_COUNTING] if QUOTAS in self._own_policies and cluster.ailments.has(COUNTING) else []
        return [*(each.unenforced for each in probes if cluster.barrier.unenforced(each)), *uncounted]

    def await_defaults(self, namespace: str, resource: str) -> None:
        if resource in DEFAULT_OBJECTS and (namespace, resource) not in self._complete:
            self._complete[namespace, resource] = self._cluster.await_defaults(namespace, resource)

    def usage_changed(self) -> None:
        for resource in self.quota_resources:
            self._changed(resource)

    def before(self, kind: Kind, namespace: str, body: Json) -> None:
        role = self._cluster.facts(kind).role
        if role is Role.QUOTA:
            self._before_quota(kind, namespace, body)
        elif role is not Role.LIMITS:
            self._has_objects = True
        if next(pods_in(body), None):
            self.await_defaults(namespace, ACCOUNTS)
        if not admission.is_admission_rule(kind):  # a policy and its binding are waited for together
            self.enforce_for(kind)

    def after(self, kind: Kind, namespace: str, item: Json | None) -> None:
        """Return once a write is in force. The item is what was written, unless it was a deletion or a status."""
        facts = self._cluster.facts(kind)
        if facts.is_policy:
            self._after_policy(kind, namespace, item)
        elif admission.is_admission_rule(kind):
            self._rules_behind[kind.kind.removesuffix("Binding")] = kind
        elif item and kind.resource in admission.POD_CLASSES:
            self.await_defaults(namespace, ACCOUNTS)
            admission.await_class(self._cluster, namespace, kind, name_of(item), self._seconds)
        elif item and kind.resource == DEFINITIONS:
            admission.await_kind(self._cluster, item, self._seconds)
        elif item and kind.resource == NAMESPACES:
            self.await_cluster_policies(name_of(item))
            for quota_kind, name in self._spanning_quotas:
                self._await_status(Subject(quota_kind, None, name))

    def await_cluster_policies(self, namespace: str) -> None:
        """A cluster that gives new projects a policy does so a moment later, and a scenario must not race it."""
        for resource in (LIMIT_RANGES, QUOTAS):
            if self._cluster.await_own_policies(namespace, resource):
                self._changed(resource)
                if resource == QUOTAS:
                    self._await_status(Subject(self._cluster.kinds[QUOTAS], namespace))

    def after_start(self) -> None:
        """A new API server has new caches, and a new controller manager may find quotas that it has yet to count."""
        self._behind.update(probe.name for probe in self._cluster.probes)
        while self._uncounted and not self._cluster.controllers_are_stopped:
            self._await_status(self._uncounted.pop())

    def before_command(self, namespace: str, kinds: list[Kind]) -> None:
        """A command may list, count or use any of the default objects."""
        for resource in DEFAULT_OBJECTS:
            self.await_defaults(namespace, resource)
        for kind in kinds:
            self.enforce_for(kind)
        self._has_objects = True

    def enforce_for(self, kind: Kind | None) -> None:
        """Pass each barrier that a request for this kind needs; for None, those that all requests do."""
        while kind and self._rules_behind:
            owner = self._cluster.owner(self._namespaces[0])
            admission.await_admission_rules(self._cluster, self._rules_behind.popitem()[1], owner, self._seconds)
        for probe in self._cluster.probes if self._behind else ():
            decides = (not probe.groups or (kind and kind.group in probe.groups)) and (
                self.opted_in or not probe.opted_in
            )
            if decides and probe.name in self._behind:
                # Someone who may not make policies has none to wait for but the cluster's, which are older.
                with contextlib.nullcontext() if self.has_own_policies else contextlib.suppress(Missing):
                    self._cluster.barrier.enforces(probe)
                self._behind.remove(probe.name)

    def _changed(self, resource: str) -> None:
        self._behind.update(probe.name for probe in self._cluster.probes if probe.policy == resource)

    def _after_policy(self, kind: Kind, namespace: str, item: Json | None) -> None:
        self._own_policies.add(kind.resource)
        self._changed(kind.resource)
        if item is not None and self._cluster.facts(kind).role is Role.QUOTA:
            if not kind.namespaced:
                self._spanning_quotas.add((kind, name_of(item)))
            self._await_status(Subject(kind, namespace, name_of(item)))
        self.enforce_for(None)

    def _await_status(self, quotas: Subject) -> None:
        self.quota_resources.add(quotas.kind.resource)
        self._changed(quotas.kind.resource)
        if self._cluster.controllers_are_stopped:
            self._uncounted.append(Subject(quotas.kind, quotas.namespace))
            return
        seconds = self._cluster.patience_for_counts(self._seconds)
        wait(self._api, quotas, lambda items: status_complaint(items, self._cluster), seconds)

    def _before_quota(self, kind: Kind, namespace: str, body: Json) -> None:
        if self._cluster.controllers_are_stopped:  # they will start from a fresh list
            return
        counted = {each for key in quota_limits(body) if (each := counted_kind(key, self._cluster))} - {kind}
        for project in [namespace] if kind.namespaced else self._namespaces:
            for each in counted:
                self.await_defaults(project, each.resource)
        present = {
            each
            for each in counted
            if self._has_objects or each.custom or self._complete.get((namespace, each.resource))
        }
        if kind.namespaced and present and catch_up(self._cluster, namespace, present, self._seconds):
            self._changed(kind.resource)
