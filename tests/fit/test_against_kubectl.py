"""Generated applications: what fit says they need is what plain kubectl apply is charged."""

import random
import subprocess

import pytest
from fit.apps import container, item, limits, quota, save, workload
from support.cli import until

from quotaspec.clusters import packages
from quotaspec.model.quantity import quantity
from quotaspec.model.releases import DEFAULT

KEYS = ("pods", "requests.cpu", "limits.cpu", "requests.storage", "services.nodeports")
DEFAULTS = limits(default={"cpu": "2"}, defaultRequest={"cpu": "30m"})


def generate(chance):
    """An application, its pods, and the pods that a restart adds. None of them needs a pod to be ready first."""

    def containers(prefix, least):
        sizes = [chance.choice([None, f"{chance.randint(1, 900)}m"]) for _ in range(chance.randint(least, 2))]
        return [container(f"{prefix}{number}", cpu) for number, cpu in enumerate(sizes)]

    app, pods, surge = [], 0, 0
    for number in range(chance.randint(2, 4)):
        first = [each | chance.choice([{}, {"restartPolicy": "Always"}]) for each in containers("init", 0)]
        pod, replicas = {"containers": containers("app", 1), "initContainers": first}, chance.randint(1, 3)
        pods += replicas
        if chance.random() < 0.7:
            surge += (extra := chance.randint(1, replicas))
            pace = {"rollingUpdate": {"maxSurge": extra, "maxUnavailable": 0}}
            app.append(workload("Deployment", f"w{number}", pod=pod, replicas=replicas, strategy=pace))
        else:
            claim = {
                "accessModes": ["ReadWriteOnce"],
                "resources": {"requests": {"storage": f"{chance.randint(1, 9)}Gi"}},
            }
            claims = [{"metadata": {"name": "data"}, "spec": claim}]
            app.append(
                workload(
                    "StatefulSet",
                    f"w{number}",
                    pod=pod,
                    replicas=replicas,
                    podManagementPolicy="Parallel",
                    volumeClaimTemplates=claims,
                )
            )
    ports = [{"name": f"p{port}", "port": port} for port in range(1, chance.randint(2, 4))]
    return (
        [*app, item("Service", "s", spec={"type": chance.choice(["ClusterIP", "NodePort"]), "ports": ports})],
        pods,
        surge,
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_needs_are_what_kubectl_apply_is_charged(play, api, kubeconfig, tmp_path, seed):
    app, pods, surge = generate(random.Random(seed))
    namespace = f"plain-{seed}"
    path = f"/api/v1/namespaces/{namespace}"

    def kubectl(*words):
        command = [
            packages.control_plane(DEFAULT) / "kubectl",
            f"--kubeconfig={kubeconfig}",
            f"--cache-dir={tmp_path}/cache",
        ]
        subprocess.run([*command, "-n", namespace, *words], check=True, capture_output=True)

    def charged(count):
        until(lambda: len(api.items(f"{path}/pods")) == count)
        used = api.get(f"{path}/resourcequotas/q")["status"]["used"]
        return {key: quantity(used[key]) for key in KEYS}

    policy = [quota(dict.fromkeys(KEYS, "1T")), DEFAULTS]
    kubectl("create", "namespace", namespace)
    kubectl("apply", "-f", save(tmp_path / "plain-policy.yaml", policy))
    trial = {"metadata": {"name": "p"}, "spec": {"containers": [container(cpu=None)]}}
    until(lambda: api.request("POST", f"{path}/pods", trial, {"dryRun": "All"}).accepted)
    kubectl("apply", "-f", save(tmp_path / "plain.yaml", app))
    expected = [charged(pods)]
    if surge:  # with no gap allowed, the old pods stay until a new one is ready, which none will be
        kubectl("rollout", "restart", "deployments")
    expected.append(charged(pods + surge))

    findings = play(app, policy)
    assert [{key: quantity(stage.needs[key]) for key in KEYS} for stage in findings.stages] == expected
    assert [stage.verdict for stage in findings.stages] == ["fits", "fits"]
