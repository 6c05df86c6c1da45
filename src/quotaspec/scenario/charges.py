"""What the objects that really exist add up to under a quota, whatever its status says.

No charge is worked out here. A quota like it, but with no room, refuses a dry run of each object and names the charge.
"""

import contextlib
import copy
import json
from collections import defaultdict
from fractions import Fraction

from quotaspec.inputs.exports import forget_origin
from quotaspec.kube.discovery import Kind
from quotaspec.model.answer import amounts_requested, quotas_named
from quotaspec.model.errors import Broken, QuotaspecError, Slip
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import PODS, QUOTAS
from quotaspec.model.pods import manifest
from quotaspec.model.quantity import quantity
from quotaspec.model.quotas import quota_limits, quota_scopes
from quotaspec.policy import probes
from quotaspec.policy.counting import counted_kind
from quotaspec.policy.sentinels import CHARGED_BY_CONTENT
from quotaspec.scenario.project import Project

Charge = dict[str, Fraction]
_METER = "quotaspec-meter"


class Charges:
    """Close it after use."""

    def __init__(self, project: Project, quota: Json) -> None:
        self._project, self._quota = project, quota
        self.keys: dict[Kind, list[str]] = defaultdict(list)
        for key in quota_limits(quota):
            if kind := counted_kind(key, project.cluster):
                self.keys[kind].append(key)
        if not self.keys:
            raise Slip(f'quota "{name_of(quota)}" limits nothing that is counted')
        self._meter: Project | None = None
        self._by_content: dict[str, Charge] = {}
        self._by_version: dict[tuple[str, str], Charge] = {}  # a long history shows each object many times

    def close(self) -> None:
        if self._meter:
            with contextlib.suppress(QuotaspecError):  # the end of the run removes what is left, or says why not
                self._meter.close()

    def total(self, kind: Kind, items: list[Json], at: str) -> Charge:
        """For each of the kind's keys. The time, written as the server does, decides whose grace period is over."""
        charges = [self._of(kind, item, at) for item in items]
        return {key: sum((each[key] for each in charges if key in each), Fraction(0)) for key in self.keys[kind]}

    def _of(self, kind: Kind, item: Json, at: str) -> Charge:
        if kind.resource not in CHARGED_BY_CONTENT:
            return {} if quota_scopes(self._quota) else dict.fromkeys(self.keys[kind], Fraction(1))
        version = item["metadata"]["uid"], item["metadata"]["resourceVersion"]
        if version not in self._by_version:
            self._by_version[version] = self._as_if_new(kind, item)
        charge = self._by_version[version]
        if kind.resource == PODS and _has_ended(item, at):
            return {key: amount for key, amount in charge.items() if key == f"count/{PODS}"}
        return charge

    def _as_if_new(self, kind: Kind, item: Json) -> Charge:
        trial = _as_new(kind, item)
        content = json.dumps(trial, sort_keys=True)
        if content not in self._by_content:
            answer = self._open_meter().dry_run(trial)
            amounts = amounts_requested(answer.message) if quotas_named(answer.message) == {_METER} else {}
            if not (amounts or answer.accepted):  # one that is accepted is out of the quota's scope
                raise Broken(f'admission does not say what {kind.kind} "{name_of(item)}" is charged: {answer}')
            self._by_content[content] = {key: quantity(amount) for key, amount in amounts.items()}
        return self._by_content[content]

    def _open_meter(self) -> Project:
        if self._meter is None:
            cluster = self._project.cluster
            if cluster.controllers_are_stopped:
                raise Slip("no charge can be measured while the controller manager is stopped: start it first")
            self._meter = self._project.sibling()
            self._meter.open()
            keys = [key for kind, keys in self.keys.items() if kind.resource in CHARGED_BY_CONTENT for key in keys]
            spec = {**self._quota["spec"], "hard": dict.fromkeys(keys, "0")}
            stored = self._meter.create(manifest(QUOTAS, _METER, spec=spec)).body
            self._meter.finish()  # which raises if the quota got no status
            # Either would leave every object free of charge, and so within any limit.
            if stored.get("spec") != spec or cluster.barrier.unenforced(probes.QUOTA):
                raise Broken("No charge can be measured: the cluster changes a new quota, or does not enforce it.")
        return self._meter


def _as_new(kind: Kind, item: Json) -> Json:
    metadata = {field: item["metadata"][field] for field in ("labels", "annotations") if field in item["metadata"]}
    trial = kind.typed(copy.deepcopy({"metadata": {**metadata, "name": "trial"}, "spec": item["spec"]}))
    forget_origin(trial)
    for field in ("serviceAccount", "serviceAccountName"):  # the meter's project has only the default one
        trial["spec"].pop(field, None)
    return trial


def _has_ended(pod: Json, at: str) -> bool:
    end_of_grace = dig(pod, "metadata", "deletionTimestamp")
    return dig(pod, "status", "phase") in ("Succeeded", "Failed") or bool(end_of_grace and end_of_grace <= at)
