"""An operation is data, so that a sequence can be replayed, cut down and written as sentences."""

import enum
import json
from dataclasses import dataclass, field

from quotaspec.model import kinds
from quotaspec.model.fields import Json, dig
from quotaspec.policy.progress import condition, is_finished

OWN = "${namespace}"  # in the name of a class, as in a feature file
SHARED = "explored"  # what that stands for during the search
SANDBOX, OVERHEAD = "sandbox", {"cpu": "100m", "memory": "64Mi"}  # the runtime class
WORDS = {
    kinds.PODS: "pod",
    kinds.CLAIMS: "claim",
    kinds.SERVICES: "service",
    kinds.QUOTAS: "quota",
    kinds.LIMIT_RANGES: "limit range",
    kinds.SECRETS: "secret",
    kinds.CONFIG_MAPS: "config map",
    kinds.GADGETS: "gadget",
    kinds.RESOURCE_CLAIMS: "resource claim",
}


class Action(enum.StrEnum):
    """All but the first four are patches, named for what they change."""

    CREATE = "create"
    BIND = "bind"  # create a claim with a volume behind it, as only such a claim can be edited
    DELETE = "delete"
    REPORT = "report"  # a pod's phase and sizes, as its kubelet does
    METADATA = "metadata"
    IMAGE = "image"
    DEADLINE = "deadline"
    RESIZE = "resize"
    STATUS = "status"  # what a kubelet or a storage driver says of a change under way
    SIZE = "size"
    CLASS = "class"
    TYPE = "type"
    PORTS = "ports"
    HARD = "hard"
    SCOPE = "scope"
    LIMITS = "limits"


@dataclass(frozen=True)
class Operation:
    action: Action
    resource: str
    name: str
    body: Json = field(default_factory=dict)  # what is particular to the object, or the patch
    dry_run: bool = False

    @property
    def creates(self) -> bool:
        return self.action in (Action.CREATE, Action.BIND)

    @property
    def is_edit(self) -> bool:
        return not self.creates and self.action is not Action.DELETE

    @property
    def is_status(self) -> bool:
        return self.action in (Action.REPORT, Action.STATUS)

    @property
    def is_of_policy(self) -> bool:
        return self.resource in (kinds.QUOTAS, kinds.LIMIT_RANGES)

    @property
    def word(self) -> str:
        return WORDS[self.resource].replace(" ", "-")

    @property
    def topic(self) -> str:
        return f"{self.word}-{self.action}"

    @property
    def body_to_send(self) -> Json:
        body: Json = json.loads(json.dumps(self.body).replace(OWN, SHARED))
        return body

    def makes_sense(self, before: Json) -> bool:
        """For the object as it is. Statuses are only those that a kubelet or a storage driver could write."""
        if self.creates or not before:
            return self.creates and not (before and self.action is Action.BIND)
        if not self.is_status:
            return True
        if self.resource == kinds.CLAIMS:
            spec = before["spec"]
            asked = [spec["resources"]["requests"], spec.get("volumeAttributesClassName")]
            return "volumeName" in spec and all(each in asked for each in self.body_to_send["status"].values())
        pending = condition(before, "PodResizePending")
        if self.action is Action.REPORT:
            return not is_finished(before) and not (pending and self.body["phase"] == "Running")
        return not is_finished(before) and bool(pending if "$patch" in str(self.body) else is_resizing(before))


def is_resizing(pod: Json) -> bool:
    held = [each.get("resources") or {} for each in dig(pod, "status", "containerStatuses") or ()]
    return bool(held) and held != [each["resources"] for each in pod["spec"]["containers"]]


def as_written(text: str) -> str:
    """What the server said, with the classes' names as a feature file has them."""
    return text.replace(f"{SHARED}-", f"{OWN}-")
