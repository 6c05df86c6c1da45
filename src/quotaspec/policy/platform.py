"""What is particular to a platform, and plain Kubernetes as the first of them."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from packaging.version import Version

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kinds
from quotaspec.model import labels
from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import (
    ACCOUNTS,
    CLAIMS,
    CONFIG_MAPS,
    KINDS,
    NAMESPACES,
    PODS,
    RESOURCE_CLAIMS,
    SECRETS,
    SERVICES,
    KindFacts,
)
from quotaspec.policy.probes import Probe
from quotaspec.policy.progress import READERS, Reader

DEFAULT_OBJECTS = (ACCOUNTS, SECRETS, CONFIG_MAPS)  # what a new namespace is given


class Platform(Protocol):
    @property
    def kinds(self) -> Mapping[str, KindFacts]: ...

    @property
    def progress(self) -> Mapping[str, Reader]:
        """For each kind of workload, how to tell whether its controller has more to do."""

    @property
    def quota_keys(self) -> Mapping[str, str]:
        """A pattern for each key that a quota can count, with the resource behind it."""

    @property
    def quota_views(self) -> Sequence[str]:
        """The resources that show, in a namespace, the quotas that span several."""

    @property
    def probes(self) -> Sequence[Probe]:
        """For the admission caches that it has beyond those of every cluster."""

    @property
    def namespace_resource(self) -> str:
        """The resource under which this user may read and delete the run's namespaces."""

    @property
    def labels_namespaces_at_once(self) -> bool:
        """Whether a label selector finds every namespace of ours."""

    def make_namespace(self, api: Api, metadata: Json) -> Answer: ...

    def marks(self, namespace: Json) -> Json:
        """The labels and annotations that we gave a namespace."""

    def mark(self, namespace: str, marks: Json) -> None:
        """Add annotations to a namespace of ours."""

    def defaults_complaint(self, namespace: str, resource: str, items: list[Json], least: int) -> str | None:
        """What a new namespace still lacks of this resource, of which an older one has `least`."""

    def is_ready_for_pods(self, namespace: str) -> bool: ...

    def reach_complaint(self, quota: Json) -> str | None:
        """For a quota that spans namespaces: whether its status has yet to list the ones that it selects."""


_QUOTA_KEYS = {
    r"pods|((requests|limits)\.)?(cpu|memory|ephemeral-storage)|(requests\.)?hugepages-.+": PODS,
    r"(.+\.storageclass\.storage\.k8s\.io/)?(persistentvolumeclaims|requests\.storage)": CLAIMS,
    r"requests\..+/.+": PODS,
    r"services(\.nodeports|\.loadbalancers)?": SERVICES,
    r".+\.deviceclass\.resource\.k8s\.io/devices": RESOURCE_CLAIMS,
    r"(secrets|configmaps|replicationcontrollers|resourcequotas)": r"\1",
    r"count/(?!events$|events\.)(.+)": r"\1",
}


class Kubernetes:
    kinds: Mapping[str, KindFacts] = KINDS
    progress: Mapping[str, Reader] = READERS
    quota_keys: Mapping[str, str] = _QUOTA_KEYS
    quota_views: Sequence[str] = ()
    labels_namespaces_at_once = True

    def __init__(self, api: Api, served: Kinds, release: Version) -> None:
        self._api, self._served, self._release = api, served, release

    @property
    def probes(self) -> Sequence[Probe]:
        return ()

    @property
    def namespace_resource(self) -> str:
        return NAMESPACES

    def make_namespace(self, api: Api, metadata: Json) -> Answer:
        return api.request("POST", self._served[NAMESPACES].path(), {"metadata": metadata}, repeatable=True)

    def marks(self, namespace: Json) -> Json:
        marks = {**(dig(namespace, "metadata", "annotations") or {}), **(dig(namespace, "metadata", "labels") or {})}
        return marks if dig(namespace, "metadata", "labels", labels.RUN) else {}

    def mark(self, namespace: str, marks: Json) -> None:
        path = self._served[NAMESPACES].path(name=namespace)
        self._api.request("PATCH", path, {"metadata": {"annotations": marks}}, repeatable=True)

    def defaults_complaint(self, namespace: str, resource: str, items: list[Json], least: int) -> str | None:
        with_token = self._release < Version("1.24")
        own = {ACCOUNTS: 1, SECRETS: with_token, CONFIG_MAPS: self._release >= Version("1.20")}
        if len(items) < (least := max(least, own[resource])):
            return f"A new namespace has {len(items)} of its {least} {resource}: are the controllers running?"
        ready = [name_of(item) for item in items if item.get("secrets") or not with_token]
        if resource == ACCOUNTS and "default" not in ready:
            return "The default service account is not ready: are the controllers running?"
        return None

    def is_ready_for_pods(self, namespace: str) -> bool:
        return True

    def reach_complaint(self, quota: Json) -> str | None:
        return None
