"""No false alarm, and no missed drift, on seeded random namespaces whose usage the real controller keeps."""

import contextlib
import itertools
import random
import threading

import pytest
from audit.tenants import found, pod
from fit.apps import container, item, limits, quota, workload

from quotaspec.model.quantity import quantity
from quotaspec.scenario.kubelet import PodPhase, pod_status

POD_KEYS = ["pods", "count/pods", "cpu", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"]
KEYS = [*POD_KEYS, "requests.ephemeral-storage", "requests.example.com/gpu", "secrets", "configmaps", "services"]
KEYS += ["services.nodeports", "services.loadbalancers", "requests.storage", "count/deployments.apps"]
KEYS += ["gold.storageclass.storage.k8s.io/requests.storage", "count/replicasets.apps", "resourcequotas"]
HIGH = "system-cluster-critical"
SCOPES = [
    *({"scopes": [name]} for name in ("Terminating", "NotTerminating", "NotBestEffort", "CrossNamespacePodAffinity")),
    {"scopes": ["NotTerminating", "NotBestEffort"]},
    *(
        {"scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": operator, **values}]}}
        for operator, values in (
            ("In", {"values": [HIGH]}),
            ("NotIn", {"values": [HIGH]}),
            ("Exists", {}),
            ("DoesNotExist", {}),
        )
    ),
]


def sized(dice, name, **fields):
    requests = {"cpu": f"{dice.randint(1, 9)}00m", "memory": f"{dice.randint(1, 9)}0Mi"}
    limits = {"cpu": "1", "memory": "1Gi"}
    if dice.random() < 0.2:
        requests["ephemeral-storage"], limits["example.com/gpu"] = "1G", "2"
    return {
        **container(name),
        "resources": dice.choice([{}, {"requests": requests}, {"requests": requests, "limits": limits}]),
        **fields,
    }


def random_spec(dice, runtime):
    spec = {"containers": [sized(dice, f"c{number}") for number in range(dice.randint(1, 2))]}
    term = {"topologyKey": "zone", **dice.choice([{"namespaces": ["x"]}, {"namespaceSelector": {}}, {}])}
    options = {
        "initContainers": [sized(dice, "side", restartPolicy="Always"), sized(dice, "init")][dice.randint(0, 1) :],
        "activeDeadlineSeconds": 9999,
        "priorityClassName": HIGH,
        "runtimeClassName": runtime,
        "resources": {"requests": {"cpu": "5", "memory": "5Gi"}, "limits": {"cpu": "6", "memory": "6Gi"}},
        "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": term}]}},
    }  # fmt: skip
    return spec | {field: value for field, value in options.items() if dice.random() < 0.25}


def add_pod(dice, tenant, name, runtime):
    fate = dice.choice(["pending", "running", "succeeded", "failed", "terminating", "lapsed", "resizing", "infeasible"])
    spec = {"containers": [{**container(), "resources": {"requests": {"cpu": "500m"}}}]} if fate in ("resizing", "infeasible") else random_spec(dice, runtime)  # fmt: skip
    body = item("Pod", name, spec={**spec, "nodeName": "absent"} if fate == "terminating" else spec)
    body["metadata"]["finalizers"] = ["example.com/hold"]
    made = tenant.request("POST", "pod", body=body)
    if fate != "pending":
        status = pod_status(made, PodPhase(fate.title()) if fate in ("succeeded", "failed") else PodPhase.RUNNING)
        tenant.request("PATCH", "pod", name, {"status": status}, "status")
    if fate in ("terminating", "lapsed"):
        tenant.request("DELETE", "pod", name, gracePeriodSeconds="3600" if fate == "terminating" else "0")
    if fate in ("resizing", "infeasible"):
        resized = {**made["spec"]["containers"][0], "resources": {"requests": {"cpu": dice.choice(["200m", "900m"])}}}
        tenant.request("PATCH", "pod", name, {"spec": {"containers": [resized]}}, "resize")
    if fate == "infeasible":
        pending = {"type": "PodResizePending", "status": "True", "reason": "Infeasible"}
        tenant.request("PATCH", "pod", name, {"status": {"conditions": [pending]}}, "status")


def random_service(dice, name):
    ports = [{"name": f"p{number}", "port": 80 + number} for number in range(dice.randint(1, 3))]
    balancer = {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": dice.random() < 0.5}
    spec = dice.choice(
        [{}, {"clusterIP": "None"}, {"type": "NodePort"}, balancer, {"type": "ExternalName", "externalName": "x"}]
    )
    return item("Service", name, spec={"ports": ports, **spec})


def fill(dice, tenant):
    """The quotas and the limit range come last, so that the pods are older and lack what they would demand."""
    runtime = f"{tenant.name}-sandbox"
    overhead = {"handler": "x", "overhead": {"podFixed": {"cpu": "30m", "memory": "3Mi"}}}
    tenant.add({**item("RuntimeClass", runtime, **overhead), "apiVersion": "node.k8s.io/v1"})
    tenant.add(limits(default={"cpu": "2", "memory": "2Gi"})) if dice.random() < 0.3 else None
    tenant.project.workbench.await_defaults()
    for number in range(dice.randint(3, 9)):
        add_pod(dice, tenant, f"p{number}", runtime)
    for number in range(dice.randint(0, 3)):
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": f"{dice.randint(1, 5)}Gi"}}}
        claim |= dice.choice([{}, {"storageClassName": "gold"}, {"storageClassName": ""}])
        tenant.add(random_service(dice, f"s{number}"), item("PersistentVolumeClaim", f"c{number}", spec=claim))
        tenant.add(item("Secret", f"s{number}"))
    stated = {"containers": [{**container(), "resources": {"limits": {"cpu": "1", "memory": "1Gi"}}}]}
    tenant.add(workload(dice.choice(["Deployment", "StatefulSet", "CronJob", "Job"]), "w", pod=stated))
    tenant.cluster.sentinels.await_recount("resourcequotas", "pods", 60)
    quotas = {"q": ({}, KEYS), "idle": ({"scopes": ["BestEffort"]}, ["pods"])}
    quotas |= {f"s{number}": (scope, POD_KEYS) for number, scope in enumerate(dice.sample(SCOPES, 3))}
    for name, (scope, keys) in quotas.items():
        tenant.add({**quota(dict.fromkeys(keys, "1Pi"), **scope), "metadata": {"name": name}})
    return tenant


@pytest.mark.parametrize("seed", [1, 2])
def test_sound_namespaces_have_no_finding_and_one_unit_of_drift_in_each_is_found(tenant, audit, seed):
    dice = random.Random(seed)
    tenants = [fill(dice, tenant()) for _ in range(12)]
    assert found(audit(*tenants)) == []
    planted, may_heal = [], []
    for each in tenants:
        chosen = dice.choice(each.request("GET", "quota")["items"])
        name, key = chosen["metadata"]["name"], dice.choice(sorted(chosen["status"]["used"]))
        # A pod that is being deleted may rightly be charged or not, so the drift must exceed all that those cost.
        leaving = any("deletionTimestamp" in one["metadata"] for one in each.request("GET", "pod")["items"])
        drift = 2**40 if leaving else 1
        false = quantity(chosen["status"]["used"][key]) + drift
        each.falsify(name, used={key: f"{int(false * 1000)}m"})
        planted.append((each.name, f"usage-wrong ResourceQuota/{name} {key}"))
        if leaving:
            may_heal.append((planted[-1], each, name, key, false))
    report = audit(*tenants)
    # Every 20 s the pod collector fails such pods, which makes the controller recount. Then there is nothing to find.
    healed = {
        finding
        for finding, each, name, key, false in may_heal
        if quantity(each.request("GET", "quota", name)["status"]["used"][key]) < false
    }
    findings = [(each.namespace, each.title) for each in report.findings]
    assert len(healed) < len(planted)
    assert ([each for each in findings if each not in healed], report.gaps) == (sorted({*planted} - healed), [])


@contextlib.contextmanager
def churning(tenant, seed):
    stop, dice = threading.Event(), random.Random(seed)

    def churn():
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            for body in (pod(f"p{number}", f"{dice.randint(1, 9)}00m"), item("Secret", f"p{number}")):
                tenant.request("POST", body["kind"], body=body)
                if number >= 3:
                    tenant.request("DELETE", body["kind"], f"p{number - 3}")
            tenant.request("PATCH", "quota", "q", {"spec": {"hard": {"pods": str(1000 + number)}}})
            tenant.request("PATCH", "deployment", "w", {"spec": {"replicas": dice.randint(1, 3)}})

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        yield
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join()


def test_a_namespace_that_changes_while_it_is_read_raises_no_alarm(tenant, audit):
    shop = tenant(workload("Deployment", "w"), quota({"pods": "1k", "requests.cpu": "1k", "secrets": "1k"}))
    with churning(shop, seed=3):
        assert [audit(shop, pause=0.2).findings for _ in range(8)] == [[]] * 8
