"""The policy barrier: proof that admission has seen every change to quotas and limit ranges so far.

Admission reads policies from caches that lag, but apply changes in order. So a fresh number is written into a canary
policy of the same kind, and a request is dry-run against the canary until the answer shows that number.
"""

import contextlib
import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kinds
from quotaspec.kube.patience import attempts
from quotaspec.kube.waiting import named, wait
from quotaspec.model.answer import Answer
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, dig
from quotaspec.model.pods import claim_spec, image_tags, manifest, pod_spec, template
from quotaspec.model.quantity import same_quantity
from quotaspec.policy.counting import CLUSTER_QUOTAS, IMAGE_STREAMS, quota_status


@dataclass(frozen=True)
class Probe:
    """One admission cache, and how to make it show a number."""

    name: str
    policy: str  # the resource that the cache holds
    spec: Callable[[int], Json]
    request: Json
    shows: Callable[[Answer, int], bool]
    key: str = ""  # for a quota: the key whose status carries the number
    numbers: range = range(1, 1_000_000, 2)  # odd, so that none is printed in other units, as 1000 is


def _claim(size: str) -> Json:
    return manifest("persistentvolumeclaims", "canary", spec=claim_spec(size, ""))


def _quota_probe(name: str, policy: str, key: str, request: Json) -> Probe:
    def shows(answer: Answer, number: int) -> bool:
        return f"used: {key}={number}," in answer.message

    return Probe(name, policy, lambda _: {"hard": {key: "0"}}, request, shows, key)


def _limits(kind: str, bound: str, resource: str, amount: object) -> Json:
    return {"limits": [{"type": kind, bound: {resource: str(amount)}}]}


_CONTROLLER = manifest("replicationcontrollers", "canary", spec={"replicas": 0, "template": template("c", pod_spec())})
_STREAM = manifest(IMAGE_STREAMS, "canary")
_TAGS = image_tags(9)

QUOTA = _quota_probe("quota", "resourcequotas", "persistentvolumeclaims", _claim("1Gi"))
LIMITS = Probe(
    "limits",
    "limitranges",
    lambda number: _limits("PersistentVolumeClaim", "max", "storage", 2**31 + number),
    _claim("3Gi"),
    lambda answer, number: f" is {2**31 + number}," in answer.message,
)
CLUSTER_QUOTA = _quota_probe("cluster-quota", CLUSTER_QUOTAS, "replicationcontrollers", _CONTROLLER)

# OpenShift's own API server admits image streams and the like, with caches of its own. So does its override webhook.
OPENSHIFT_PROBES = (
    _quota_probe("openshift-quota", "resourcequotas", "openshift.io/imagestreams", _STREAM),
    _quota_probe(
        "openshift-cluster-quota",
        CLUSTER_QUOTAS,
        "count/templates.template.openshift.io",
        manifest("templates.template.openshift.io", "canary", objects=[]),
    ),
    Probe(
        "openshift-limits",
        "limitranges",
        lambda number: _limits("openshift.io/ImageStream", "max", "openshift.io/image-tags", number),
        {**_STREAM, "spec": {"tags": _TAGS}},
        lambda answer, number: f"({len(_TAGS)} > {number})" in answer.message,
        numbers=range(1, len(_TAGS)),
    ),
)
OVERRIDE = Probe(
    "override",
    "limitranges",
    lambda number: _limits("Container", "min", "memory", 2**30 - number),
    manifest("pods", "canary", spec=pod_spec(limits={"memory": "1Gi"})),
    lambda answer, number: answer.accepted and same_quantity(_memory_request(answer.body), 2**30 - number),
)
PROBES = (QUOTA, LIMITS, CLUSTER_QUOTA, *OPENSHIFT_PROBES, OVERRIDE)


def _memory_request(pod: Json) -> object:
    return dig(pod["spec"]["containers"][0], "resources", "requests", "memory")


class Barrier:
    """One worker's canaries, in a namespace of their own."""

    def __init__(self, api: Api, kinds: Kinds, namespace: str, labels: Json, seconds: float, witnesses: int) -> None:
        self._api, self._kinds, self._namespace, self._labels = api, kinds, namespace, labels
        self._seconds = seconds
        self._witnesses = witnesses
        self._numbers: dict[str, itertools.cycle[int]] = {}
        self.unenforced: set[str] = set()

    def enforces(self, probe: Probe) -> bool:
        """Pass the barrier. Only a canary that has never shown a number may show that nothing is enforced."""
        if probe.name in self.unenforced:
            return False
        first_time = probe.name not in self._numbers
        if first_time:
            self._hatch(probe)
        number = next(self._numbers[probe.name])
        for attempt in attempts(self._seconds):
            if attempt % 8 == 0:  # again now and then, since a recount by the controller wipes the number
                self._write(probe, number)
            answer = self._ask(self._api, probe)
            if probe.shows(answer, number) and self._others_agree(probe, number):
                return True
        if first_time and (answer.accepted or (probe is LIMITS and self._name(QUOTA) in answer.message)):
            self.unenforced.add(probe.name)
            return False
        raise Broken(f"admission did not see a change to {probe.policy} in {self._seconds:g} s; it last said {answer}")

    def _others_agree(self, probe: Probe, number: int) -> bool:
        """One answer proves one API server. New connections may reach the others."""

        def witness(_: int) -> bool:
            with contextlib.closing(self._api.reconnected()) as api:
                return probe.shows(self._ask(api, probe), number)

        with ThreadPoolExecutor() as pool:
            return all(pool.map(witness, range(self._witnesses)))

    def _name(self, probe: Probe) -> str:
        return f"{self._namespace}-{probe.name}"

    def _hatch(self, probe: Probe) -> None:
        kind, name = self._kinds[probe.policy], self._name(probe)
        spec = probe.spec(probe.numbers[-1])
        if probe.policy == CLUSTER_QUOTAS:
            spec = {"quota": spec, "selector": {"labels": {"matchLabels": self._labels}}}
        body = kind.typed({"metadata": {"name": name, "labels": self._labels}, "spec": spec})
        answer = self._api.request("POST", kind.path(self._namespace), body, repeatable=True)
        if not answer.name_taken:
            answer.require()
        if probe.key:

            def counted(quotas: list[Json]) -> str | None:
                filled_in = quotas and probe.key in (quota_status(quotas[0]).get("used") or {})
                return None if filled_in else "A new quota got no status: is the quota controller running?"

            wait(self._api, kind.path(self._namespace), counted, max(self._seconds, 60), named(name))
        self._numbers[probe.name] = itertools.cycle(probe.numbers)

    def _write(self, probe: Probe, number: int) -> None:
        usage = {"used": {probe.key: str(number)}}
        status = {"total": usage} if probe.policy == CLUSTER_QUOTAS else usage
        patch, subresource = ({"status": status}, "status") if probe.key else ({"spec": probe.spec(number)}, "")
        path = self._kinds[probe.policy].path(self._namespace, self._name(probe), subresource)
        self._api.request("PATCH", path, patch, repeatable=True).require()

    def _ask(self, api: Api, probe: Probe) -> Answer:
        kind = self._kinds.of(probe.request)
        answer = api.request("POST", kind.path(self._namespace), kind.typed(probe.request), {"dryRun": "All"})
        if answer.denied:
            answer.require()
        return answer
