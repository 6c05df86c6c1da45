"""One worker's connection to a running cluster."""

import contextlib
import json
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from packaging.version import Version

from quotaspec.clusters.spec import CONTROLLER_MANAGER, Handle
from quotaspec.inputs.options import Options
from quotaspec.kube.api import DRY_RUN, Api
from quotaspec.kube.discovery import Kind, Kinds
from quotaspec.kube.patience import attempts
from quotaspec.kube.schema import Schema
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model import labels
from quotaspec.model.answer import Answer, Cause
from quotaspec.model.errors import Broken, Missing, NoCluster
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import ACCOUNTS, LIMIT_RANGES, PODS, QUOTAS, UNKNOWN, KindFacts
from quotaspec.model.pods import manifest
from quotaspec.model.releases import server_release
from quotaspec.policy import probes
from quotaspec.policy.ailments import COUNTING, Ailments
from quotaspec.policy.barrier import Barrier
from quotaspec.policy.canaries import Canary
from quotaspec.policy.openshift import OpenShift, is_openshift
from quotaspec.policy.platform import Kubernetes, Platform
from quotaspec.policy.pod_trial import PodTrial, try_pods
from quotaspec.policy.sentinels import Sentinels

T = TypeVar("T")
U = TypeVar("U")
_STRICT_FIELDS_SINCE = Version("1.25")
GLANCE_SECONDS = 0.2  # on a cluster that is known to be unwell
_START_SECONDS = 10.0  # a new namespace gets its default objects in this time, however short a step's wait is


class Cluster:
    def __init__(self, handle: Handle, run: str, folder: Path, options: Options) -> None:
        self.handle = handle
        self.run = run
        self.folder = folder  # shared by the run's workers
        self.timeout = options.timeout or (10.0 if handle.throwaway else 60.0)
        self.may_disrupt = options.allow_disruption or handle.throwaway
        self.pod_style = options.pod_style
        self.api = Api(Path(handle.kubeconfig), handle.context)
        self.kinds = Kinds(self.api)
        self.git_version = self._version()
        self.release = server_release(self.git_version)
        # Many kubeconfigs call their context "default", so its name alone would not keep two clusters apart.
        own_name = f"{self.api.context.name} at {self.api.context.address}"
        self.name = options.cluster_name or (handle.provider.value if handle.throwaway else own_name)
        self.stopped: set[int] = set()  # the parts of its own cluster that a scenario has stopped
        self._threads = ThreadPoolExecutor(4)
        self.ailments = Ailments(folder)
        self.barrier = Barrier(self)
        self.sentinels = Sentinels(self)
        self._with_accounts: set[str] = set()
        self._own_policies: list[Json] = []
        self._default_counts: dict[str, int] = {}
        self._canary_made = 0.0
        self._age_at_look: dict[str, float] = {}
        self._pod_trial: PodTrial | None = None
        self._ordered: tuple[str, Future[None]] | None = None

    @property
    def api_servers(self) -> list[Api]:
        """A client for each that runs, as far as we know them apart."""
        addresses = enumerate(self.handle.api_servers, 1)
        running = [self.api.at(address) for number, address in addresses if number not in self.stopped]
        return running if self.handle.api_servers else [self.api]

    @property
    def may_have_several_servers(self) -> bool:
        return not self.handle.throwaway or len(self.handle.api_servers) > 1

    @property
    def controllers_are_stopped(self) -> bool:
        return CONTROLLER_MANAGER in self.stopped

    @cached_property
    def platform(self) -> Platform:
        return (OpenShift if is_openshift(self.kinds) else Kubernetes)(self.api, self.kinds, self.release)

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.api)

    @property
    def probes(self) -> Sequence[probes.Probe]:
        return (probes.QUOTA, probes.limits_probe(self.claim_sizes[1]), *self.platform.probes)

    @cached_property
    def canary_namespace(self) -> str:
        self._canary_made = time.monotonic()
        return self._make_own_namespace("canary-", {})

    @cached_property
    def opted_in_namespace(self) -> str:
        name = self._make_own_namespace("override-", {labels.OVERRIDE_OPT_IN: "true"})
        self.await_accounts(name)
        return name

    @property
    def own_policies(self) -> list[Json]:
        """Those that the cluster puts on a new project, as seen in the canary's."""
        self.await_accounts(self.canary_namespace)
        if self._is_due("policies"):
            found = self.policies_in(self.canary_namespace)
            found = [policy for policy in found if not name_of(policy).startswith(self.canary_namespace)]
            if len(found) != len(self._own_policies):
                self._pod_trial = None
            self._own_policies = found
        return self._own_policies

    @property
    def claim_sizes(self) -> tuple[int, int]:
        return probes.claim_sizes([policy for policy in self.own_policies if policy["kind"] == "LimitRange"])

    @property
    def pod_trial(self) -> PodTrial:
        has_policies = self.own_policies
        if self._pod_trial is None:
            with contextlib.suppress(Missing):  # so that the trial meets the cluster's limit range
                for probe in self.probes[:2] if has_policies else ():
                    self.barrier.enforces(probe)
            self._pod_trial = try_pods(lambda spec: self.dry_run_pod(self.canary_namespace, spec))
        return self._pod_trial

    def patience_for_counts(self, seconds: float) -> float:
        """A quota controller that has let a canary wait all that time is not waited for again by each scenario."""
        return min(seconds, GLANCE_SECONDS) if self.ailments.has(COUNTING) else seconds

    def at_once(self, request: Callable[[T], U], subjects: Sequence[T]) -> list[U]:
        """Several requests in the time of one."""
        others = [self._threads.submit(request, each) for each in subjects[1:]]
        return [*map(request, subjects[:1]), *(each.result() for each in others)]

    def facts(self, kind: Kind) -> KindFacts:
        return self.platform.kinds.get(kind.resource, UNKNOWN)

    def check_fields(self, kind: Kind, body: Json) -> None:
        """Refuse unknown fields, where the server cannot be asked to."""
        if self.release < _STRICT_FIELDS_SINCE:
            self.schema.check(kind, body)

    def new_name(self, purpose: str = "") -> str:
        return f"qs-{self.run}-{purpose}{secrets.token_hex(4)}"

    def owner(self, scenario: str) -> dict[str, str]:
        return {labels.RUN: self.run, labels.SCENARIO: scenario}

    def canary(self, resource: str, purpose: str, *, opted_in: bool = False) -> Canary:
        namespace = self.opted_in_namespace if opted_in else self.canary_namespace
        return Canary(self.api, self.kinds[resource], namespace, purpose, self.owner(namespace))

    def make_namespace(self, api: Api, metadata: Json) -> None:
        answer = self.platform.make_namespace(api, metadata)
        if answer.cause is not Cause.NAME_TAKEN:  # the name is random, so an earlier attempt of ours took it
            answer.require()

    def order_namespace(self) -> None:
        """Have the next project's namespace made meanwhile. On another's cluster none is made that may not be used."""
        if self.handle.throwaway and not self._ordered:
            name = self.new_name()
            making = self._threads.submit(self.make_namespace, self.api, {"name": name, "labels": self.owner(name)})
            self._ordered = name, making

    def take_namespace(self) -> tuple[str, Future[None] | None]:
        """A name for a project, and the request for its namespace if that has been sent."""
        ordered, self._ordered = self._ordered, None
        return ordered or (self.new_name(), None)

    def policies_in(self, namespace: str) -> list[Json]:
        """Every quota and limit range that applies there, as far as this user may list them."""
        views = (
            [kind for kind in self.kinds.all() if kind.resource in self.platform.quota_views]
            if self.platform.quota_views
            else []
        )

        def listed(kind: Kind) -> list[Json]:
            return [kind.typed(item) for item in self.api.request("GET", kind.path(namespace)).body.get("items") or ()]

        lists = self.at_once(listed, [self.kinds[QUOTAS], self.kinds[LIMIT_RANGES], *views])
        return [item for items in lists for item in items]

    def await_own_policies(self, namespace: str, resource: str) -> bool:
        """Wait until a new project has the cluster's policies of this kind. Says whether there are any."""
        kind = self.kinds[resource]
        count = sum(policy["kind"] == kind.kind for policy in self.own_policies)

        def complete(items: list[Json]) -> str | None:
            return (
                None if len(items) >= count else f"A new project has {len(items)} of the cluster's {count} {resource}."
            )

        return bool(count and wait(self.api, Subject(kind, namespace, from_cache=True), complete, self._patience))

    def await_accounts(self, namespace: str) -> None:
        if namespace not in self._with_accounts:
            self.await_defaults(namespace, ACCOUNTS)
            self._with_accounts.add(namespace)

    def await_defaults(self, namespace: str, resource: str) -> int:
        """Wait for the service accounts, secrets or config maps that a new namespace gets, and count them."""
        kind, least = self.kinds[resource], 0
        if not self.handle.throwaway:  # add-ons give more: as many as an older namespace of ours has
            older = kind.path(self.canary_namespace)
            if self._is_due(resource) or resource not in self._default_counts:
                self._default_counts[resource] = len(self.api.items(older))
            least = self._default_counts[resource]

        def complete(items: list[Json]) -> str | None:
            return self.platform.defaults_complaint(namespace, resource, items, least)

        subject = Subject(kind, namespace, from_cache=True)
        found = wait(self.api, subject, complete, self._patience) if complete([]) else []
        if resource == ACCOUNTS and not any(
            self.platform.is_ready_for_pods(namespace) for _ in attempts(self._patience)
        ):
            raise Broken("a new project got no range of user ids, so it can have no pods")
        return len(found)

    def dry_run_pod(self, namespace: str, spec: Json, metadata: Json | None = None, api: Api | None = None) -> Answer:
        pods = self.kinds[PODS]
        pod = pods.typed(manifest(PODS, "trial", spec=spec))
        pod["metadata"] = {**(metadata or {}), **pod["metadata"]}
        return (api or self.api).request("POST", pods.path(namespace), self.pod_style.apply(pod), DRY_RUN)

    @property
    def _patience(self) -> float:
        return max(self.timeout, _START_SECONDS)

    def _is_due(self, look: str) -> bool:
        """What a cluster gives a project may come at any time. So we look again whenever the canary is twice as old."""
        age = time.monotonic() - self._canary_made
        is_due = age >= 2 * self._age_at_look.get(look, 0)
        if is_due:
            self._age_at_look[look] = age
        return is_due

    def _make_own_namespace(self, purpose: str, more_labels: Json) -> str:
        name = self.new_name(purpose)
        own_labels = {**self.owner(name), labels.CANARY: "true", **more_labels}
        self.make_namespace(self.api, {"name": name, "labels": own_labels, "annotations": {labels.HEARTBEAT: "start"}})
        return name

    def _version(self) -> str:
        status, text = self.api.ping()
        if status not in (200, 429):
            reason = {0: text, 401: "it does not accept the credentials"}.get(status, f"/version got {status}")
            raise NoCluster(f"cannot use {self.api.server}: {reason}")
        try:
            return str((json.loads(text) if status == 200 else self.api.get("/version"))["gitVersion"])
        except (ValueError, KeyError, TypeError):
            raise NoCluster(f"cannot use {self.api.server}: what answers there is no Kubernetes API server") from None
