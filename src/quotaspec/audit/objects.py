"""What an audit keeps of each live object."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from quotaspec.audit import copies
from quotaspec.audit.copies import Copy
from quotaspec.model import kinds
from quotaspec.model.fields import Json, dig, maps_in, name_of
from quotaspec.model.kinds import CLAIMS, PODS
from quotaspec.policy.openshift import DEPLOYER_FOR, DEPLOYMENT_CONFIGS
from quotaspec.policy.progress import condition, is_active, is_observed
from quotaspec.policy.workloads import controller_of
from quotaspec.scenario import rollouts

# Nothing tells the controller that a grace period is over, so it may take its next full recount, and clocks differ.
_LAPSE_NOTICED = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Held:
    """An object that a quota counts. For a pod that is being deleted, either of two charges may be right."""

    most: Copy
    least: Copy
    name: str = ""


@dataclass(frozen=True, slots=True)
class Pod:
    held: Held
    spec: Copy
    workload: str  # empty if nothing would replace it
    maker: str  # the uid of its controller
    created: str
    revisions: tuple[str, ...]
    defaulted: str  # what a limit range says that it filled in
    resized: bool
    active: bool
    passing: bool  # it will go or finish by itself


@dataclass(frozen=True, slots=True)
class Controller:
    kind: str
    name: str
    uid: str
    workload: str  # itself, or the deployment or cron job that it works for
    template: Copy
    wants: int
    revision: str | None = None  # the mark of the pods made from this template; empty if all are
    pace: str = ""  # how it rolls out, as a deployment's strategy; empty if it never does
    makes: str = ""  # the resource of which each revision or run is an object
    claims: tuple[tuple[str, Copy], ...] = ()  # with what their names start with
    first_ordinal: int = 0
    deployer: Copy | None = None
    first_step: int = 0  # the new pods that a deployer waits for before it takes an old one away
    stalled: bool = False
    names_runtime_class: bool = False


@dataclass
class Classes:
    """What admission adds to a new pod or claim from the cluster's classes."""

    default_priority: str | None = None
    default_storage: str | None = None
    overheads: dict[str, Json] = field(default_factory=dict)

    def pod(self, template: Json) -> Copy:
        spec = {"priorityClassName": self.default_priority, **template["spec"]}
        spec.setdefault("overhead", self.overheads.get(spec.get("runtimeClassName", "")))
        return Copy.of(PODS, self._classed({"spec": copies.pod_spec(spec)}))

    def claim(self, template: Json) -> Copy:
        return Copy.of(CLAIMS, self._classed(copies.claim({**template, "status": None})))

    def _classed(self, body: Json) -> Json:
        for part in maps_in(body) if self.default_storage else ():
            if "accessModes" in part:
                part.setdefault("storageClassName", self.default_storage)
        return body


def held(resource: str, item: Json) -> Held:
    charged = copies.copy_of(resource, item)
    return Held(charged, charged, name_of(item) if resource == CLAIMS else "")


def pod(item: Json, classes: Classes) -> Pod:
    metadata, labels = item["metadata"], item["metadata"].get("labels") or {}
    most = least = copies.copy_of(PODS, item)
    if deleted := metadata.get("deletionTimestamp"):
        grace = timedelta(seconds=metadata.get("deletionGracePeriodSeconds") or 0)
        least = most._replace(lapsed=True)
        most = least if datetime.fromisoformat(deleted) + grace + _LAPSE_NOTICED < datetime.now(UTC) else most
    owner = controller_of(item)
    finishes = rollouts.finishes(item) and bool(owner or DEPLOYER_FOR in labels)
    replaced = owner and owner["kind"] != "Node" and (not finishes or owner["kind"] == "Job")
    return Pod(
        Held(most, least),
        classes.pod(item),
        rollouts.workload_of("Pod", item) if replaced else "",
        owner["uid"] if owner else "",
        metadata["creationTimestamp"],
        (labels.get("controller-revision-hash", ""), labels.get("pod-template-generation", "")),
        dig(metadata, "annotations", "kubernetes.io/limit-ranger") or "",
        metadata.get("generation", 1) > 1,
        is_active(item),
        bool(deleted) or (finishes and is_active(item)),
    )


def controller(resource: str, item: Json, classes: Classes) -> Controller:
    spec = item["spec"]
    template = dig(spec, "jobTemplate", "spec", "template") or spec["template"]
    facts = {"wants": spec.get("replicas", 1), **_FACTS[resource](item, classes)}
    if "deletionTimestamp" in item["metadata"]:
        facts["wants"] = 0
    works_for_another = resource in (kinds.REPLICA_SETS, kinds.CONTROLLERS, kinds.JOBS)
    return Controller(
        item["kind"],
        name_of(item),
        item["metadata"]["uid"],
        rollouts.workload_of(item["kind"], item) if works_for_another else f"{item['kind']}/{name_of(item)}",
        classes.pod(template),
        names_runtime_class="runtimeClassName" in template["spec"],
        **facts,
    )


def _replica_set(item: Json, classes: Classes) -> Json:
    """One that is a revision of something keeps its template. Any other may have been edited since its pods came."""
    return {"revision": "" if controller_of(item) else None}


def _deployment(item: Json, classes: Classes) -> Json:
    pace = "" if item["spec"].get("paused") else copies.as_text(item["spec"]["strategy"])
    return {"pace": pace, "makes": kinds.REPLICA_SETS, "stalled": bool(condition(item, "Progressing", "False"))}


def _deployment_config(item: Json, classes: Classes) -> Json:
    spec, strategy = item["spec"], item["spec"]["strategy"]
    replicas = 0 if spec.get("test") else spec.get("replicas", 0)
    pace, first_step = copies.as_text({"type": "Recreate"}), 0
    if strategy["type"] == "Rolling":
        surge = dig(strategy, "rollingParams", "maxSurge") or 0
        pace = _rolling(surge, dig(strategy, "rollingParams", "maxUnavailable"))
        first_step = math.ceil(int(surge[:-1]) * replicas / 100) if isinstance(surge, str) else surge
    deployer = {"containers": [{"name": "deployment", "resources": strategy.get("resources")}]}
    return {
        "wants": replicas,
        "first_step": min(first_step, replicas),
        "pace": "" if spec.get("paused") else pace,
        "makes": kinds.CONTROLLERS,
        "deployer": classes.pod({"spec": {**deployer, "activeDeadlineSeconds": 1}}),
    }


def _stateful_set(item: Json, classes: Classes) -> Json:
    spec = item["spec"]
    return {
        "revision": (dig(item, "status", "updateRevision") or None) if is_observed(item) else None,
        "pace": _pace(spec["updateStrategy"]),
        "makes": kinds.REVISIONS,
        "claims": tuple(
            (f"{name_of(each)}-{name_of(item)}-", classes.claim(each))
            for each in spec.get("volumeClaimTemplates") or ()
        ),
        "first_ordinal": dig(spec, "ordinals", "start") or 0,
    }


def _daemon_set(item: Json, classes: Classes) -> Json:
    return {
        "wants": dig(item, "status", "desiredNumberScheduled") or 0,
        "revision": dig(item, "metadata", "annotations", "deprecated.daemonset.template.generation"),
        "pace": _pace(item["spec"]["updateStrategy"]),
        "makes": kinds.REVISIONS,
    }


def _pace(update: Json) -> str:
    """For the room that it needs, all that matters is whether an old pod goes before a new one comes."""
    if update.get("type") == "OnDelete":
        return ""
    surges = rollouts.never_dips({"kind": "DaemonSet", "spec": {"updateStrategy": update}})
    return _rolling(1, 0) if surges else _rolling(0, 1)


def _rolling(surge: int | str | None, unavailable: int | str | None) -> str:
    margins = {"maxSurge": surge or 0, "maxUnavailable": unavailable or 0}
    return copies.as_text({"type": "RollingUpdate", "rollingUpdate": margins})


def _job(item: Json, classes: Classes) -> Json:
    spec = item["spec"]
    ended = any(condition(item, each) for each in ("Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"))
    return {"wants": 0 if ended or spec.get("suspend") else min(spec.get("parallelism", 1), 1), "revision": ""}


def _cron_job(item: Json, classes: Classes) -> Json:
    return {"wants": 0 if item["spec"].get("suspend") else 1, "makes": kinds.JOBS}


_FACTS: dict[str, Callable[[Json, Classes], Json]] = {
    kinds.DEPLOYMENTS: _deployment,
    kinds.REPLICA_SETS: _replica_set,
    kinds.CONTROLLERS: _replica_set,
    kinds.STATEFUL_SETS: _stateful_set,
    kinds.DAEMON_SETS: _daemon_set,
    kinds.JOBS: _job,
    kinds.CRON_JOBS: _cron_job,
    DEPLOYMENT_CONFIGS: _deployment_config,
}
CONTROLLER_RESOURCES = tuple(_FACTS)
