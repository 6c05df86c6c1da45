"""What a cluster makes of the pods that sentences build, in a project that has no policy of ours."""

from collections.abc import Callable
from dataclasses import dataclass

from quotaspec.model.answer import Answer, Cause
from quotaspec.model.fields import Json, dig
from quotaspec.model.pods import NO_NODE, NO_SCHEDULER, pod_spec

POD_ADMISSION = "pods"  # stands for the name of a policy that has none that we can know, such as a webhook's
_SMALL = {"cpu": "100m", "memory": "128Mi"}
TRIAL_PODS = (pod_spec(), pod_spec(requests=_SMALL, limits=_SMALL))
SIDES = ("requests", "limits")


@dataclass(frozen=True)
class PodTrial:
    refusal: Answer | None  # if the pod is refused with and without resources, and not for its size
    defaults: frozenset[tuple[str, str]] | None  # each side and resource that a pod is given; None if it is refused
    could_run: bool  # the cluster took away what keeps the pod off its nodes


def try_pods(dry_run: Callable[[Json], Answer]) -> PodTrial:
    bare = answer = dry_run(TRIAL_PODS[0])
    if not bare.accepted:
        answer = dry_run(TRIAL_PODS[1])
    if not answer.refused:
        answer.require()
    defaults = None
    if bare.accepted:
        given = bare.body["spec"]["containers"][0].get("resources") or {}
        defaults = frozenset((side, resource) for side in SIDES for resource in given.get(side) or ())
    selector = dig(answer.body, "spec", "nodeSelector") or {}
    parked = dig(answer.body, "spec", "schedulerName") == NO_SCHEDULER or NO_NODE.items() <= selector.items()
    return PodTrial(answer if answer.cause is Cause.POLICY else None, defaults, answer.accepted and not parked)
