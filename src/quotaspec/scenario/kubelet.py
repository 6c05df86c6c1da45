"""Reporting a pod's phase in place of the node that it never gets."""

from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json
from quotaspec.scenario.project import Project


def report_phase(project: Project, name: str, phase: str) -> None:
    spec = project.get("pods", name)["spec"]
    running = phase == "Running"
    status = {
        "phase": phase,
        "conditions": [{"type": "Ready", "status": str(running)}],
        "containerStatuses": [_container_status(container, phase) for container in spec["containers"]],
    }
    project.note(f"No node runs this pod. Its status was set to {phase} as a kubelet would set it.")
    answer = project.patch("pods", name, {"status": status}, "status")
    if not answer.accepted:
        raise Broken(f"the pod's status could not be written: {answer}")


def _container_status(container: Json, phase: str) -> Json:
    resources = container.get("resources", {})
    return {
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "restartCount": 0,
        "ready": phase == "Running",
        "state": {"running": {}} if phase == "Running" else {"terminated": {"exitCode": int(phase == "Failed")}},
        "allocatedResources": resources.get("requests"),
        "resources": resources,
    }
