"""Proof that the quota controller has dealt with every change so far to the objects of one kind.

It hears of a kind's changes in order, and recounts in the order that it heard. So a sentinel of that kind is made and
deleted beside a canary quota. Once the canary has been recounted, so have the quotas that earlier changes concerned.
"""

from __future__ import annotations

import contextlib
import itertools
import time
from typing import TYPE_CHECKING

from quotaspec.kube.waiting import wait
from quotaspec.model.answer import Answer, quotas_named
from quotaspec.model.errors import Interference, Mismatch, Unsettled
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import CLAIMS, PODS, RESOURCE_CLAIMS, SERVICES
from quotaspec.model.pods import claim_spec
from quotaspec.model.quotas import quota_usage
from quotaspec.policy.canaries import Canary
from quotaspec.policy.pod_trial import POD_ADMISSION, TRIAL_PODS

if TYPE_CHECKING:
    from quotaspec.policy.cluster import Cluster

# Their charge depends on what they hold. Objects of any other kind are only counted.
CHARGED_BY_CONTENT = (PODS, SERVICES, CLAIMS, RESOURCE_CLAIMS)
_ROUNDS = 2  # the controller has several workers, and the recount that matters may finish just after the canary's
_MARK = "7777"
_FIRST_PATIENCE = 0.25


class Sentinels:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._canaries: dict[tuple[str, str], Canary] = {}

    def await_recount(self, quota_resource: str, resource: str, seconds: float) -> None:
        key, seconds = f"count/{resource}", self._cluster.patience_for_counts(seconds)
        hard = dict.fromkeys([key, PODS] if resource == PODS else [key], "1M")
        canary = self._canaries.get((quota_resource, resource))
        if canary is None:
            canary = self._cluster.canary(quota_resource, f"sentinel-{resource.partition('.')[0]}")
            canary.create({"hard": hard})
            canary.await_count(key, seconds)
            self._canaries[quota_resource, resource] = canary
        deadline = time.monotonic() + seconds
        for _ in range(_ROUNDS):
            self._round(canary, resource, hard, deadline)

    def _round(self, canary: Canary, resource: str, hard: Json, deadline: float) -> None:
        def recounted(quotas: list[Json]) -> str | None:
            return "marked" if not quotas or _MARK in quota_usage(quotas[0]).values() else None

        # A recount from a copy of the canary that is too old changes nothing. Another sentinel causes another.
        for doubling in itertools.count():
            path = self._cluster.kinds[resource].path(canary.namespace, self._create(canary, resource))
            canary.set_status(hard, dict.fromkeys(hard, _MARK))
            self._cluster.api.request("DELETE", path, repeatable=True)
            patience = min(_FIRST_PATIENCE * 2**doubling, deadline - time.monotonic())
            with contextlib.suppress(Mismatch):
                wait(self._cluster.api, canary.subject, recounted, patience)
                return
            if time.monotonic() >= deadline:
                raise Unsettled(f"The quota controller did not recount after a change to {resource}: is it running?")

    def _create(self, canary: Canary, resource: str) -> str:
        kind = self._cluster.kinds[resource]
        refusal: Answer | None = None
        for spec in self._specs(canary.namespace, resource):
            body = self._cluster.pod_style.apply(kind.typed({"metadata": {"generateName": "sentinel-"}, "spec": spec}))
            answer = self._cluster.api.request("POST", kind.path(canary.namespace), body)
            if not answer.refused:
                return name_of(answer.require())
            refusal = answer
        policies = quotas_named(str(refusal)) or {POD_ADMISSION}
        raise Interference(
            f"The cluster refuses the trial object that shows when usage has settled: {refusal}", *policies
        )

    def _specs(self, namespace: str, resource: str) -> list[Json]:
        if resource == PODS:
            self._cluster.await_accounts(namespace)
            return list(TRIAL_PODS)
        if resource == CLAIMS:
            return [claim_spec(str(self._cluster.claim_sizes[0]), f"{namespace}-none")]
        return [{"clusterIP": "None", "ports": [{"port": 80}]} if resource == SERVICES else {}]
