"""One worker's connection to a running cluster."""

import json
import secrets
from functools import cached_property
from pathlib import Path

from packaging.version import Version

from quotaspec.clusters.spec import Handle
from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kinds
from quotaspec.kube.schema import Schema
from quotaspec.kube.waiting import named, wait
from quotaspec.model import labels
from quotaspec.model.errors import NoCluster
from quotaspec.model.fields import Json, name_of
from quotaspec.model.releases import server_release
from quotaspec.policy.barrier import Barrier
from quotaspec.session.cleanup import NAMESPACES

WITNESSES = 2  # further answers that the barrier wants where there may be several API servers
FURNITURE = ("serviceaccounts", "secrets", "configmaps")  # what a new namespace is given


class Cluster:
    def __init__(
        self, handle: Handle, run: str, folder: Path, timeout: float | None = None, allow_disruption: bool = False
    ) -> None:
        self.handle = handle
        self.run = run
        self.folder = folder  # shared by the run's workers
        self.timeout = timeout or (10.0 if handle.kind == "local" else 60.0)
        self.may_disrupt = allow_disruption or handle.throwaway
        self.api = Api(Path(handle.kubeconfig), handle.context)
        self.kinds = Kinds(self.api)
        self.capabilities: dict[str, str | None] = {}  # what was asked for, and why it is missing, if it is
        status, text = self.api.ping()
        if status not in (200, 429):
            reason = {0: text, 401: "it does not accept the credentials"}.get(status, f"/version got {status}")
            raise NoCluster(f"cannot use {self.api.server}: {reason}")
        self.git_version: str = (json.loads(text) if status == 200 else self.api.get("/version"))["gitVersion"]
        self.release = server_release(self.git_version)

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.api)

    @cached_property
    def openshift(self) -> bool:
        return self.kinds.find("projects.project.openshift.io") is not None

    @cached_property
    def canary_namespace(self) -> str:
        name = self.new_name("canary-")
        own_labels = {**self.owner(name), labels.CANARY: "true", labels.OVERRIDE_OPT_IN: "true"}
        self.make_namespace(self.api, {"name": name, "labels": own_labels, "annotations": {labels.HEARTBEAT: "start"}})
        return name

    @cached_property
    def barrier(self) -> Barrier:
        name = self.canary_namespace
        witnesses = 0 if self.handle.throwaway else WITNESSES
        barrier = Barrier(self.api, self.kinds, name, self.owner(name), self.timeout, witnesses)
        barrier.unenforced.update(self.handle.unenforced)
        return barrier

    def new_name(self, purpose: str = "") -> str:
        return f"qs-{self.run}-{purpose}{secrets.token_hex(4)}"

    def owner(self, scenario: str) -> dict[str, str]:
        return {labels.RUN: self.run, labels.SCENARIO: scenario}

    def make_namespace(self, api: Api, metadata: Json) -> None:
        # The name is random, so if it is taken, an earlier attempt of ours took it.
        answer = api.request("POST", NAMESPACES, {"metadata": metadata}, repeatable=True)
        if not answer.name_taken:
            answer.require()

    def await_furniture(self, namespace: str, resource: str) -> None:
        """Wait for the service accounts, secrets or config maps that a namespace gets a moment after it is made."""
        path = self.kinds[resource].path
        with_token = self.release < Version("1.24")
        least = {"serviceaccounts": 1, "secrets": with_token, "configmaps": self.release >= Version("1.20")}[resource]
        if not self.handle.throwaway:  # OpenShift and add-ons give more: as many as an older namespace of ours has
            least = max(least, len(self.api.get(path(self.canary_namespace))["items"]))

        def furnished(items: list[Json]) -> str | None:
            if len(items) < least:
                return f"A new namespace has {len(items)} of its {least} {resource}: are the controllers running?"
            ready = [name_of(item) for item in items if item.get("secrets") or not with_token]
            lacking = resource == "serviceaccounts" and "default" not in ready
            return "The default service account is not ready: are the controllers running?" if lacking else None

        if least:
            wait(self.api, path(namespace), furnished, self.timeout)
        if resource == "serviceaccounts" and self.openshift:
            wait(self.api, NAMESPACES, _has_uid_range, self.timeout, named(namespace))

    def permits(self, verb: str, resource: str, api: Api | None = None, namespace: str = "") -> bool:
        name, _, subresource = resource.partition("/")
        plural, _, group = name.partition(".")
        asked = {"verb": verb, "resource": plural, "group": group, "subresource": subresource, "namespace": namespace}
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        review = (api or self.api).request("POST", path, {"spec": {"resourceAttributes": asked}}, repeatable=True)
        return bool(review.require()["status"]["allowed"])


def _has_uid_range(namespaces: list[Json]) -> str | None:
    ready = namespaces and "openshift.io/sa.scc.uid-range" in namespaces[0]["metadata"].get("annotations", ())
    return None if ready else "A new project got no range of user ids, so it can have no pods."
