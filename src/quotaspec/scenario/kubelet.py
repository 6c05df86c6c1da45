"""The stand-in kubelet: it reports a pod's phase in place of the node that the pod never gets."""

import enum
import time

from quotaspec.model.fields import Json

_LONG_AGO = "2000-01-01T00:00:00Z"  # a job's back-off counts from the end of its last pod


class PodPhase(enum.StrEnum):
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"


def pod_status(pod: Json, phase: PodPhase) -> Json:
    return {
        "phase": phase.value,
        "conditions": [{"type": "Ready", "status": str(phase is PodPhase.RUNNING)}],
        "containerStatuses": [_container_status(container, phase) for container in pod["spec"]["containers"]],
    }


def node_status() -> Json:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return {"conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady", "lastHeartbeatTime": now}]}


def _container_status(container: Json, phase: PodPhase) -> Json:
    resources, running = container.get("resources", {}), phase is PodPhase.RUNNING
    ended = {"exitCode": int(phase is PodPhase.FAILED), "finishedAt": _LONG_AGO}
    return {
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "restartCount": 0,
        "ready": running,
        "state": {"running": {}} if running else {"terminated": ended},
        "allocatedResources": resources.get("requests"),
        "resources": resources,
    }
