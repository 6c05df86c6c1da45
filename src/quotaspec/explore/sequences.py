"""Drawing sequences of operations from what the API allows. Names are few, so that operations meet."""

import dataclasses
import random
from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from quotaspec.explore.operations import OWN, SANDBOX, Action, Operation, as_written, is_resizing
from quotaspec.model import kinds
from quotaspec.model.fields import Json, dig
from quotaspec.model.kinds import CLAIMS, LIMIT_RANGES, PODS, QUOTAS, RESOURCE_CLAIMS, SERVICES, SYSTEM_CLASSES
from quotaspec.model.pods import IMAGE, affinity
from quotaspec.model.quantity import quantity
from quotaspec.model.quotas import COMPUTE, quota_limits

T = TypeVar("T")
Objects = Mapping[tuple[str, str], Json]  # by resource and name
Edits = list[tuple[int, Action, Json]]  # each with its weight
LENGTH = 30
_REHEARSED = (Action.CREATE, Action.METADATA, Action.DEADLINE, Action.SIZE, Action.CLASS, Action.TYPE, Action.PORTS)
_GPU, _PAGES = "example.com/gpu", "hugepages-2Mi"
_CLASSES = (f"{OWN}-gold", f"{OWN}-manual")
_ATTRIBUTES = (f"{OWN}-fast", f"{OWN}-slow")
_BYTES = ("64Mi", "100M", "256Mi", "1Gi", "2Gi")
_AMOUNTS = {"cpu": ("100m", "250m", "500m", "1", "2"), _GPU: ("1", "2"), _PAGES: ("2Mi", "64Mi")}
ODD_AMOUNTS = ("0", "1m", "1500m", "10P", "2Ei", "-1")
_KEYS = {
    PODS: ("pods", "count/pods", "cpu", "memory", *COMPUTE),
    CLAIMS: (
        *("persistentvolumeclaims", "requests.storage", "count/persistentvolumeclaims"),
        *(f"{name}.storageclass.storage.k8s.io/{key}" for name in _CLASSES for key in (CLAIMS, "requests.storage")),
    ),
    SERVICES: ("services", "services.nodeports", "services.loadbalancers", "count/services"),
    kinds.SECRETS: ("secrets", "count/secrets", "resourcequotas"),
    kinds.CONFIG_MAPS: ("configmaps", "count/configmaps"),
    kinds.GADGETS: (f"count/{kinds.GADGETS}",),
    RESOURCE_CLAIMS: (f"count/{RESOURCE_CLAIMS}", "gpu.deviceclass.resource.k8s.io/devices"),
}
_RARER_POD_KEYS = (
    *("ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage"),
    *(f"requests.{_GPU}", _PAGES, f"requests.{_PAGES}"),
)
_WEIGHTS = {PODS: 30, CLAIMS: 12, SERVICES: 7}  # by how much there is to edit; the rest have 1
_PLAIN_SCOPES = ("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity")


def sequence(seed: int, number: int, served: Collection[str], objects: Objects) -> Iterator[Operation]:
    """Each operation is drawn for the objects as they are by then."""
    return _Drawing(random.Random(f"{seed} {number}"), served, objects).operations()


class _Drawing:
    """Each sequence keeps to one kind, and has its own tastes: some draw a thing often that others never do."""

    def __init__(self, dice: random.Random, served: Collection[str], objects: Objects) -> None:
        self._dice = dice
        resources = [each for each in _KEYS if each in served]
        [self._resource] = dice.choices(resources, [_WEIGHTS.get(each, 1) for each in resources])
        self._tastes: dict[str, float] = {}
        self._objects = objects

    def operations(self) -> Iterator[Operation]:
        policy_at = self._dice.choice([0, 0, 2, 4])  # objects may be older than their policy
        for turn in range(LENGTH):
            lacks_quota = turn >= policy_at and not self._names(QUOTAS)
            of_policy = lacks_quota or (turn > policy_at and self._often("policy", 0.12))
            operation = self._of_policy() if of_policy else self._of_object()
            if self._often("dry run", 0.06) and operation.action in _REHEARSED and not of_policy:
                yield dataclasses.replace(operation, dry_run=True)
            yield operation

    def _often(self, what: str, usually: float) -> bool:
        return self._dice.random() < self._tastes.setdefault(what, usually * self._dice.choice([0, 1, 2]))

    def _some(self, options: Collection[T], most: int) -> list[T]:
        return self._dice.sample(list(options), self._dice.randint(1, min(most, len(options))))

    def _names(self, resource: str) -> list[str]:
        return [name for each, name in self._objects if each == resource]

    def _amount(self, resource: str) -> str:
        return self._dice.choice(ODD_AMOUNTS if self._often("odd", 0.04) else _AMOUNTS.get(resource, _BYTES))

    # Policies

    def _of_policy(self) -> Operation:
        ranged = self._resource in (PODS, CLAIMS) and self._names(QUOTAS) and self._dice.random() < 0.5
        resource, name = (LIMIT_RANGES, "limits") if ranged else (QUOTAS, self._dice.choice("qqr"))
        if (resource, name) not in self._objects:
            return Operation(Action.CREATE, resource, name, {"spec": self._limits() if ranged else self._quota()})
        if self._dice.random() < 0.15:
            return Operation(Action.DELETE, resource, name)
        if ranged:
            return Operation(Action.LIMITS, resource, name, {"spec": self._limits()})
        keys = [*map(as_written, quota_limits(self._objects[resource, name]))] or [_KEYS[self._resource][0]]
        edits: list[tuple[Action, Json]] = [
            (Action.HARD, {"hard": self._hard(self._some(_KEYS[self._resource], 2))}),
            (Action.HARD, {"hard": self._hard(self._some(keys, 2))}),
            (Action.HARD, {"hard": {self._dice.choice(keys): None}}),
            (Action.SCOPE, {"scopeSelector": self._dice.choice([None, self._selector()])}),
        ]
        action, spec = self._dice.choice(edits)
        return Operation(action, resource, name, {"spec": spec})

    def _quota(self) -> Json:
        keys, scope = self._some(_KEYS[self._resource], 3), {}
        if self._resource == PODS and self._often("plain scope", 0.25):
            scope = {"scopes": self._some(_PLAIN_SCOPES, 1)}
            keys = ["pods"] if "BestEffort" in scope["scopes"] else keys
        elif self._resource in (PODS, CLAIMS) and self._often("selector", 0.25):
            return {"hard": self._hard(keys), "scopeSelector": self._selector()}
        elif self._resource == PODS and self._often("rarer resources", 0.2):
            keys += self._some(_RARER_POD_KEYS, 3)
        return {"hard": self._hard(keys), **scope}

    def _hard(self, keys: list[str]) -> Json:
        def limit(key: str) -> str:
            tight = self._often("tight", 0.25)
            if key.endswith("cpu"):
                return self._dice.choice(["500m", "1", "2"]) if tight else "100"
            if key.endswith(("memory", "storage", _PAGES)):
                return self._dice.choice(["256Mi", "1Gi", "2Gi"]) if tight else "100Gi"
            return str(self._dice.randint(0, 2)) if tight else "20"

        return {key: limit(key) for key in keys}

    def _selector(self) -> Json:
        name, values = (
            ("VolumeAttributesClass", _ATTRIBUTES) if self._resource == CLAIMS else ("PriorityClass", SYSTEM_CLASSES)
        )
        operator = self._dice.choice(["In", "NotIn", "Exists", "DoesNotExist"])
        term = {
            "scopeName": name,
            "operator": operator,
            **({"values": self._some(values, 1)} if "In" in operator else {}),
        }
        if self._resource == PODS and self._dice.random() < 0.4:
            term = {"scopeName": self._dice.choice(_PLAIN_SCOPES), "operator": "Exists"}
        return {"matchExpressions": [term]}

    def _limits(self) -> Json:
        kind = (
            "PersistentVolumeClaim"
            if self._resource == CLAIMS
            else self._dice.choice(["Container", "Container", "Pod"])
        )
        bounds = ["min", "defaultRequest", "default", "max"] if kind == "Container" else ["min", "max"]
        entry: Json = {"type": kind}
        for resource in (
            ["storage"] if self._resource == CLAIMS else self._some(["cpu", "memory", "ephemeral-storage"], 2)
        ):
            chosen = sorted(self._some(bounds, 2), key=bounds.index)
            for bound, amount in zip(
                chosen, sorted((self._amount(resource) for _ in chosen), key=quantity), strict=True
            ):
                entry.setdefault(bound, {})[resource] = amount
            if self._resource == PODS and self._often("ratio", 0.15):
                entry.setdefault("maxLimitRequestRatio", {})[resource] = self._dice.choice(["1", "2", "2500m"])
        return {"limits": [entry]}

    # Objects

    def _of_object(self) -> Operation:
        resource, names = self._resource, self._names(self._resource)
        free = [name for name in "abc" if name not in names]
        if not names or (free and self._dice.random() < 0.25) or self._often("duplicate", 0.02):
            name = self._dice.choice(free or names)
            bound = resource == CLAIMS and name in free and self._often("bound", 0.6)
            return Operation(Action.BIND if bound else Action.CREATE, resource, name, self._new(bound=bound))
        name = self._dice.choice(names)
        if self._dice.random() < (0.1 if resource in _WEIGHTS else 0.5):
            return Operation(Action.DELETE, resource, name)
        editors = {PODS: self._pod_edits, CLAIMS: self._claim_edits, SERVICES: self._service_edits}
        if resource in editors and self._dice.random() < 0.9:
            item = self._objects[resource, name]
            edits = [
                (weight, Operation(action, resource, name, patch)) for weight, action, patch in editors[resource](item)
            ]
            weights = [weight * operation.makes_sense(item) for weight, operation in edits]
            return self._dice.choices(edits, weights)[0][1]
        changes = [
            {"labels": {"tier": self._dice.choice("xy")}},
            {"finalizers": ["example.com/hold"]},
            {"finalizers": None},
        ]
        return Operation(Action.METADATA, resource, name, {"metadata": self._dice.choice(changes)})

    def _new(self, *, bound: bool) -> Json:
        if self._resource == PODS:
            return {"spec": self._pod()}
        if self._resource == CLAIMS:
            spec: Json = {"resources": {"requests": {"storage": self._amount("storage")}}}
            classed: Json = {"storageClassName": _CLASSES[0] if bound else self._dice.choice([*_CLASSES, None])}
            attributes = self._often("attributes", 0.3)
            return {
                "spec": spec
                | classed
                | ({"volumeAttributesClassName": self._dice.choice(_ATTRIBUTES)} if attributes else {})
            }
        if self._resource == SERVICES:
            return {"spec": self._service()}
        if self._resource == RESOURCE_CLAIMS:
            amount: Json = self._dice.choice([{}, {"count": 3}, {"allocationMode": "All"}])
            return {"spec": {"devices": {"requests": [{"name": "r", "exactly": {"deviceClassName": "gpu", **amount}}]}}}
        return {}

    def _resources(self, *, rarer: bool = True) -> Json:
        resources: Json = {}
        sides = self._dice.choice([("requests",), ("limits",), ("requests", "limits"), ("requests", "limits")])
        for name in ["cpu", "memory"] if self._dice.random() < 0.6 else self._some(["cpu", "memory"], 1):
            amounts = [self._amount(name) for _ in sides]
            for side, amount in zip(
                sides, amounts if self._often("invalid", 0.05) else sorted(amounts, key=quantity), strict=True
            ):
                resources.setdefault(side, {})[name] = amount
        if rarer and self._often("rarer resources", 0.2):
            name = self._dice.choice(["ephemeral-storage", _GPU, _PAGES])
            resources.setdefault("limits", {})[name] = self._amount(name)
        return resources

    def _container(self, name: str) -> Json:
        return {"name": name, "resources": {} if self._often("unsized", 0.2) else self._resources()}

    def _pod(self) -> Json:
        spec: Json = {"containers": [self._container("app")]}
        if self._often("two containers", 0.3):
            spec["containers"].append(self._container("two"))
        for name, more in (("init", {}), ("side", {"restartPolicy": "Always"})):
            if self._often(name, 0.15):
                spec.setdefault("initContainers", []).insert(self._dice.randint(0, 1), self._container(name) | more)
        options = {
            "activeDeadlineSeconds": 600,
            "priorityClassName": self._dice.choice(SYSTEM_CLASSES),
            "runtimeClassName": f"{OWN}-{SANDBOX}",
            "resources": self._dice.choice(
                [{}, {"requests": {"cpu": "4", "memory": "8Gi"}}, self._resources(rarer=False)]
            ),
            **affinity(self._dice.choice([{}, {"namespaces": ["other"]}])),
        }
        return spec | {field: value for field, value in options.items() if self._often(field, 0.12)}

    def _pod_edits(self, pod: Json) -> Edits:
        pending = {
            "type": "PodResizePending",
            "status": "True",
            "reason": self._dice.choice(["Infeasible", "Deferred"]),
        }
        sized = pod["status"].get("qosClass") != "BestEffort"
        return [
            (10 if sized else 1, Action.RESIZE, {"spec": self._resize(pod["spec"])}),
            (8 if is_resizing(pod) or pod["status"]["phase"] == "Pending" else 1, Action.REPORT, {"phase": "Running"}),
            (1, Action.REPORT, {"phase": self._dice.choice(["Succeeded", "Failed"])}),
            (2, Action.DEADLINE, {"spec": {"activeDeadlineSeconds": self._dice.choice([300, 600])}}),
            (1, Action.IMAGE, {"spec": {"containers": [{"name": "app", "image": f"{IMAGE}:2"}]}}),
            (8, Action.STATUS, {"status": {"conditions": [pending]}}),
            (6, Action.STATUS, {"status": {"conditions": [{"type": pending["type"], "$patch": "delete"}]}}),
        ]

    def _resize(self, spec: Json) -> Json:
        places = [(field, each) for field in ("containers", "initContainers") for each in spec.get(field, ())]
        patch: Json = {}
        for field, container in self._some([each for each in places if each[1]["name"] != "init"], 2):
            resources = self._dice.random() < 0.9 and self._resized(container["resources"])
            patch.setdefault(field, []).append(
                {"name": container["name"], "resources": resources or self._resources(rarer=False)}
            )
        return patch

    def _resized(self, resources: Json) -> Json:
        """Other figures in the same relation, since a resize may not change the pod's class of service."""
        resized: Json = {}
        names = [name for name in ("cpu", "memory") if dig(resources, "requests", name)]
        for name in self._some(names, 2) if names else ():
            request, limit = (dig(resources, side, name) for side in ("requests", "limits"))
            low, high = sorted((self._amount(name), self._amount(name)), key=quantity)
            resized.setdefault("requests", {})[name] = low
            if limit and (request == limit or quantity(low) > quantity(limit) or self._dice.random() < 0.5):
                resized.setdefault("limits", {})[name] = low if request == limit else high
        return resized

    def _claim_edits(self, claim: Json) -> Edits:
        spec, attributes = claim["spec"], self._dice.choice([*_ATTRIBUTES, None])
        bound, asked = "volumeName" in spec, as_written(spec.get("volumeAttributesClassName", "none"))
        size = max(self._amount("storage"), self._amount("storage"), key=quantity)
        return [
            (5 if bound else 1, Action.SIZE, {"spec": {"resources": {"requests": {"storage": size}}}}),
            (
                1 if "storageClassName" in spec else 4,
                Action.CLASS,
                {"spec": {"storageClassName": self._dice.choice(_CLASSES)}},
            ),
            (3 if bound else 1, Action.CLASS, {"spec": {"volumeAttributesClassName": attributes}}),
            (3, Action.STATUS, {"status": {"allocatedResources": spec["resources"]["requests"]}}),
            (3, Action.STATUS, {"status": {"currentVolumeAttributesClassName": asked}}),
        ]

    def _service(self) -> Json:
        ports = [_port(number) for number in range(self._dice.randint(1, 3))]
        spec: Json = {"type": self._dice.choice(["ClusterIP", "NodePort", "LoadBalancer"]), "ports": ports}
        if spec["type"] == "LoadBalancer" and self._often("no node ports", 0.3):
            spec["allocateLoadBalancerNodePorts"] = False
        if self._often("invalid", 0.05):
            ports[0]["nodePort"] = 1
        return spec

    def _service_edits(self, service: Json) -> Edits:
        spec = service["spec"]
        port, balances = self._dice.choice(spec["ports"])["port"], spec["type"] == "LoadBalancer"
        edits: Edits = [
            (4, Action.TYPE, {"type": self._dice.choice(["ClusterIP", "NodePort", "LoadBalancer"])}),
            (2, Action.PORTS, {"ports": [_port(self._dice.randint(0, 3))]}),
            (2, Action.PORTS, {"ports": [{"port": port, "$patch": "delete"}]}),
            (1, Action.PORTS, {"ports": [{"port": port, "nodePort": None}]}),
            (3 * balances, Action.PORTS, {"allocateLoadBalancerNodePorts": self._dice.random() < 0.5}),
        ]
        return [(weight, action, {"spec": patch}) for weight, action, patch in edits]


def _port(number: int) -> Json:
    return {"name": f"p{number}", "port": 80 + number}
