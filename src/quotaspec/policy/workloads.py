"""Waiting until workloads have the pods that they can get, so that no check passes on a figure that is passing by."""

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, dig, name_of

SCALING_KINDS = ("ReplicationController", "ReplicaSet", "Deployment", "StatefulSet", "Job")


def await_rest(api: Api, kind: Kind, namespace: str, name: str, seconds: float) -> None:
    """Probed and not watched, since rest shows either in the workload's status or in an event."""
    refusals = {"fieldSelector": f"involvedObject.kind={kind.kind},involvedObject.name={name},reason=FailedCreate"}
    for _ in attempts(seconds, longest_pause=0.05):
        answer = api.request("GET", kind.path(namespace, name))
        if answer.status == 404 or _at_rest(answer.require()):
            return
        if kind.kind in ("StatefulSet", "Job") and api.get(f"/api/v1/namespaces/{namespace}/events", refusals)["items"]:
            return  # these two have no condition for a refused pod
    raise Broken(f'{kind.kind} "{name_of(answer.body)}" neither got its pods nor said why in {seconds:g} s')


def _at_rest(workload: Json) -> bool:
    spec, status = workload["spec"], workload.get("status") or {}
    conditions = {(each["type"], each["status"]) for each in status.get("conditions") or ()}
    if spec.get("paused") or spec.get("suspend"):
        return True
    if workload["kind"] == "Job":
        started = sum(status.get(count, 0) for count in ("active", "succeeded", "failed"))
        return bool(conditions) or started >= min(spec["parallelism"], spec.get("completions", spec["parallelism"]))
    if status.get("observedGeneration", 0) < dig(workload, "metadata", "generation"):
        return False
    pods = status.get("replicas", 0)
    if spec.get("podManagementPolicy") == "OrderedReady" and status.get("readyReplicas", 0) < pods:
        return True  # the next pod waits for one that will never be ready
    rolling = workload["kind"] == "Deployment" and 0 < status.get("updatedReplicas", 0) < pods
    return (
        pods == spec["replicas"] or rolling or bool(conditions & {("ReplicaFailure", "True"), ("Progressing", "False")})
    )
