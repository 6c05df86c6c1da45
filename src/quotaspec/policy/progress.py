"""Whether a workload's controller has more to do, read from the workload and from what it has made."""

from collections.abc import Callable
from dataclasses import dataclass

from quotaspec.model import kinds
from quotaspec.model.fields import Json, dig, name_of


@dataclass(frozen=True)
class Progress:
    busy: bool = False  # the controller has yet to act, and nothing is in its way
    have: int = 0
    want: int = 0  # if that is more than it has, admission may be in its way
    next_pod: Json | None = None  # the template of what it lacks
    refusal: str = ""  # what its status says of that
    unit: str = "pods"
    reported: bool = True  # its status agrees with what it has; some releases write none after a refusal
    next_claims: tuple[Json, ...] = ()  # those that come before that pod, whether or not they have been made


AT_REST, BUSY = Progress(), Progress(busy=True)
Reader = Callable[[Json, list[Json]], Progress]
"""Takes a workload, and the objects that it controls."""


def condition(item: Json, condition_type: str, status: str = "True") -> Json | None:
    conditions = dig(item, "status", "conditions") or ()
    return next((each for each in conditions if (each["type"], each["status"]) == (condition_type, status)), None)


def is_observed(workload: Json) -> bool:
    return bool(_count(workload, "observedGeneration") >= workload["metadata"].get("generation", 0))


def is_finished(pod: Json) -> bool:
    return dig(pod, "status", "phase") in ("Succeeded", "Failed")


def is_active(pod: Json) -> bool:
    return not is_finished(pod) and "deletionTimestamp" not in pod["metadata"]


def _count(item: Json, field: str) -> int:
    return dig(item, "status", field) or 0


def _ready(pods: list[Json]) -> int:
    return sum(1 for pod in pods if condition(pod, "Ready"))


def _replica_set(workload: Json, pods: list[Json]) -> Progress:
    spec, active = workload["spec"], list(filter(is_active, pods))
    counted = (_count(workload, "replicas"), _count(workload, "readyReplicas")) == (len(active), _ready(active))
    failure = condition(workload, "ReplicaFailure")
    if not counted or not is_observed(workload) or len(active) > spec["replicas"]:
        return BUSY
    if len(active) == spec["replicas"]:
        return BUSY if failure else AT_REST
    return Progress(not failure, len(active), spec["replicas"], spec["template"], dig(failure, "message") or "")


def _deployment(workload: Json, sets: list[Json]) -> Progress:
    """It writes its status after it has scaled, so a status that matches its replica sets means that it is done."""
    stalled = condition(workload, "Progressing", "False")
    if stalled and stalled.get("reason") == "ReplicaSetCreateError":
        return Progress(False, len(sets), len(sets) + 1, None, stalled.get("message", ""), "replica sets")
    wanted = sum(each["spec"]["replicas"] for each in sets)
    totals = {field: sum(_count(each, field) for each in sets) for field in ("replicas", "readyReplicas")}
    totals["unavailableReplicas"] = max(wanted - sum(_count(each, "availableReplicas") for each in sets), 0)
    follows = all(_count(workload, field) == total for field, total in totals.items())
    says_why = bool(condition(workload, "ReplicaFailure")) == any(condition(each, "ReplicaFailure") for each in sets)
    scaled = workload["spec"].get("paused") or wanted >= workload["spec"]["replicas"]
    waits_for_pods = dig(workload, "spec", "strategy", "type") != "Recreate" and sum(map(_has_replicas, sets)) > 1
    return AT_REST if is_observed(workload) and follows and says_why and (scaled or waits_for_pods) else BUSY


def _has_replicas(replica_set: Json) -> bool:
    return bool(replica_set["spec"]["replicas"])


def _stateful_set(workload: Json, pods: list[Json]) -> Progress:
    spec, by_name = workload["spec"], {name_of(pod): pod for pod in pods}
    start = dig(spec, "ordinals", "start") or 0
    slots = [by_name.get(f"{name_of(workload)}-{number}") for number in range(start, start + spec["replicas"])]
    in_turn = spec.get("podManagementPolicy") != "Parallel"
    blocker = next((pod for pod in slots if pod is None or (in_turn and not condition(pod, "Ready"))), {})
    counted = (_count(workload, "replicas"), _count(workload, "readyReplicas")) == (len(pods), _ready(pods))
    reported = counted and is_observed(workload)
    if blocker is None:
        templates, missing = spec.get("volumeClaimTemplates") or (), f"{name_of(workload)}-{start + slots.index(None)}"
        claims = tuple(_claim(each, f"{name_of(each)}-{missing}") for each in templates)
        stand_ins = [{"name": name_of(each), "emptyDir": {}} for each in templates]
        pod = spec["template"]["spec"]
        volumes = {volume["name"]: volume for volume in [*(pod.get("volumes") or ()), *stand_ins]}
        template = {**spec["template"], "spec": {**pod, "volumes": list(volumes.values())}}
        return Progress(
            False, len(pods), max(spec["replicas"], len(pods) + 1), template, reported=reported, next_claims=claims
        )
    if not reported or any(map(is_finished, pods)):
        return BUSY
    if blocker:  # the rest wait for a pod that nothing makes ready
        return AT_REST
    surplus = [pod for pod in pods if pod not in slots and is_active(pod)]
    if surplus:
        return BUSY if not in_turn or len(surplus) - _ready(surplus) <= 1 else AT_REST
    return BUSY if _ready(pods) == len(pods) and _rolls_on(workload, "updatedReplicas", len(pods)) else AT_REST


def _claim(template: Json, name: str) -> Json:
    return {"metadata": {**(template.get("metadata") or {}), "name": name}, "spec": template["spec"]}


def _rolls_on(workload: Json, updated: str, pods: int) -> bool:
    strategy = workload["spec"].get("updateStrategy") or {}
    held_back = dig(strategy, "rollingUpdate", "partition") or 0
    return strategy.get("type") != "OnDelete" and _count(workload, updated) < pods - held_back


def _daemon_set(workload: Json, pods: list[Json]) -> Progress:
    active = list(filter(is_active, pods))
    # Before 1.27, one that is refused a pod writes no status at all.
    wanted = _count(workload, "desiredNumberScheduled") if is_observed(workload) else len(active) + 1
    counted = _count(workload, "numberReady") == min(_ready(active), wanted)
    if len(active) < wanted:
        reported = counted and is_observed(workload) and _count(workload, "currentNumberScheduled") == len(active)
        return Progress(False, len(active), wanted, workload["spec"]["template"], reported=reported)
    rolls_on = _ready(active) == len(active) and _rolls_on(workload, "updatedNumberScheduled", wanted)
    return AT_REST if counted and not rolls_on else BUSY


def _job(workload: Json, pods: list[Json]) -> Progress:
    spec, active = workload["spec"], list(filter(is_active, pods))
    if condition(workload, "Complete") or condition(workload, "Failed"):
        return BUSY if spec.get("ttlSecondsAfterFinished") == 0 else AT_REST
    if spec.get("managedBy", _JOB_CONTROLLER) != _JOB_CONTROLLER:
        return AT_REST
    succeeded = sum(dig(pod, "status", "phase") == "Succeeded" for pod in pods)
    untracked = any(is_finished(pod) and _TRACKING in pod["metadata"].get("finalizers", ()) for pod in pods)
    if untracked or _count(workload, "succeeded") < succeeded:
        return BUSY
    done = _count(workload, "succeeded")
    left = spec["completions"] - done if spec.get("completions") is not None else len(active) if done else None
    wanted = 0 if spec.get("suspend") else spec["parallelism"] if left is None else min(spec["parallelism"], left)
    reported = (
        _count(workload, "active") == len(active)
        and dig(workload, "status", "ready") in (None, _ready(active))  # older releases do not count these
        and bool(condition(workload, "Suspended")) == bool(spec.get("suspend"))
    )
    if len(active) < wanted:
        return Progress(False, len(active), wanted, spec["template"], reported=reported)
    return BUSY if len(active) > wanted or not reported or left == 0 else AT_REST


def _pod(pod: Json, claims: list[Json]) -> Progress:
    """Each ephemeral volume gets a claim."""
    wanted = tuple(
        _claim(volume["ephemeral"]["volumeClaimTemplate"], f"{name_of(pod)}-{volume['name']}")
        for volume in pod["spec"].get("volumes") or ()
        if "ephemeral" in volume
    )
    return Progress(False, len(claims), len(wanted), unit="claims", next_claims=wanted) if is_active(pod) else AT_REST


_JOB_CONTROLLER = "kubernetes.io/job-controller"
_TRACKING = "batch.kubernetes.io/job-tracking"
READERS: dict[str, Reader] = {
    kinds.CONTROLLERS: _replica_set,
    kinds.REPLICA_SETS: _replica_set,
    kinds.DEPLOYMENTS: _deployment,
    kinds.STATEFUL_SETS: _stateful_set,
    kinds.DAEMON_SETS: _daemon_set,
    kinds.JOBS: _job,
    kinds.PODS: _pod,
}
