"""Letting workloads play out. Whenever the controllers are at rest, the stand-in kubelet takes one step."""

import math
from collections.abc import Callable

from quotaspec.model.errors import Unsettled
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import CONTROLLERS
from quotaspec.policy.openshift import DEPLOYED_BY, DEPLOYER_FOR, DEPLOYMENT_CONFIGS
from quotaspec.policy.progress import condition, is_active
from quotaspec.policy.workloads import Shortfall, controller_of
from quotaspec.scenario.kubelet import PodPhase
from quotaspec.scenario.workbench import Workbench

AtRest = Callable[[list[Json], list[Shortfall], bool], None]
"""Is given the pods, who lacks some, and whether usage is about to fall because pods finish."""
MOST_STEPS = 5000
_MOST_NUDGES = 20


def play_out(
    bench: Workbench, at_rest: AtRest = lambda pods, shortfalls, falling: None
) -> tuple[list[Shortfall], list[Json]]:
    """Returns who is stuck at the end, and the pods. Pods turn ready first; those of jobs finish when no other can."""
    deployers = _Deployers(bench)
    for _ in range(MOST_STEPS):
        shortfalls, pods = _rest(bench)
        lacking = {each.uid for each in shortfalls}  # a pod cannot start without its claims
        active = [pod for pod in pods if is_active(pod) and pod["metadata"]["uid"] not in lacking]
        starting = [pod for pod in active if not finishes(pod) and not condition(pod, "Ready")]
        deploying = [pod for pod in active if dig(pod, "metadata", "labels", DEPLOYER_FOR)]
        finishing = [pod for pod in active if finishes(pod) and pod not in deploying]
        at_rest(pods, shortfalls, not starting and bool(finishing or deploying))
        if starting:
            bench.report(starting, PodPhase.RUNNING)
        elif not deployers.advance(deploying, shortfalls):
            if not finishing:
                return shortfalls, pods
            bench.report(finishing, PodPhase.SUCCEEDED)
    raise Unsettled(f"The workloads had not finished after {MOST_STEPS} steps.")


def workload_of(kind: str, item: Json) -> str:
    """The object that the user wrote, such as Deployment/web, for it or for a pod or replica set of it."""
    if config := dig(item, "metadata", "annotations", DEPLOYED_BY):
        return f"DeploymentConfig/{config}"
    owner = controller_of(item) or {"kind": kind, "name": name_of(item)}
    revision = dig(item, "metadata", "labels", "pod-template-hash")
    if owner["kind"] == "ReplicaSet" and revision:
        return f"Deployment/{owner['name'].removesuffix(f'-{revision}')}"
    return f"{owner['kind']}/{owner['name']}"


def _rest(bench: Workbench) -> tuple[list[Shortfall], list[Json]]:
    """One whose pod would be admitted is only backing off."""
    for _ in range(_MOST_NUDGES):
        shortfalls, pods = bench.rest()
        idle = [each for each in shortfalls if (trial := each.trial()) and not trial.refused]
        if not idle:
            break
        for each in idle:
            bench.nudge(each)
    return shortfalls, pods


def finishes(pod: Json) -> bool:
    return pod["spec"].get("restartPolicy") in ("Never", "OnFailure")


def never_dips(workload: Json) -> bool:
    """Whether its rollout takes no old pod away before a new one is ready."""
    spec = workload.get("spec") or {}
    if workload["kind"] in ("StatefulSet", "DaemonSet"):
        return str(dig(spec, "updateStrategy", "rollingUpdate", "maxUnavailable")) in ("0", "0%")
    waits_for_surge = workload["kind"] == "DeploymentConfig" and _rolling_margin(spec, "maxSurge") > 0
    return dig(spec, "strategy", "type") != "Recreate" and (
        waits_for_surge or _rolling_margin(spec, "maxUnavailable") < 1
    )


def _rolling_margin(spec: Json, field: str) -> float:
    """In pods, not yet rounded."""
    pace = dig(spec, "strategy", "rollingParams") or dig(spec, "strategy", "rollingUpdate") or {}
    margin = str(pace.get(field, "25%"))
    return int(margin[:-1]) * int(spec.get("replicas", 1)) / 100 if margin.endswith("%") else int(margin)


class _Deployers:
    """OpenShift leaves a rollout to a pod, which never runs here. This scales the controllers as that pod would."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._plans: dict[str, list[dict[str, int]]] = {}  # by deployer: the replicas to set, a step at a time

    def advance(self, deployers: list[Json], shortfalls: list[Shortfall]) -> bool:
        """Says whether anything was done."""
        short, moved = {name_of(each.item) for each in shortfalls}, False
        for pod in deployers:
            if name_of(pod) not in self._plans:
                self._plans[name_of(pod)] = self._plan(pod)
            plan = self._plans[name_of(pod)]
            if dig(pod, "metadata", "labels", DEPLOYER_FOR) in short:  # it waits, even if some pods may be unavailable
                continue
            moved = True
            if not plan:
                self._bench.report([pod], PodPhase.SUCCEEDED)
            for name, replicas in plan.pop(0).items() if plan else ():
                self._bench.patch(self._bench.cluster.kinds[CONTROLLERS], name, {"spec": {"replicas": replicas}})
        return moved

    def _plan(self, pod: Json) -> list[dict[str, int]]:
        cluster, new, name = (
            self._bench.cluster,
            pod["metadata"]["labels"][DEPLOYER_FOR],
            pod["metadata"]["annotations"][DEPLOYED_BY],
        )
        spec = cluster.api.get(cluster.kinds[DEPLOYMENT_CONFIGS].path(self._bench.namespace, name))["spec"]
        controllers = cluster.api.items(
            cluster.kinds[CONTROLLERS].path(self._bench.namespace), {"labelSelector": f"{DEPLOYED_BY}={name}"}
        )
        old = {name_of(each): 0 for each in controllers if name_of(each) != new and each["spec"]["replicas"]}
        rolling = dig(spec, "strategy", "type") == "Rolling"
        extra = math.ceil(_rolling_margin(spec, "maxSurge")) if rolling else 0
        steps = [{new: min(extra, spec["replicas"])} if old and extra else {}, old, {new: spec["replicas"]}]
        return [step for step in steps if step]
