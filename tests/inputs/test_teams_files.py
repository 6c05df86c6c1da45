"""Manifests as teams keep them, and as kubectl exports them, load on a real cluster."""

import json
import shutil
import subprocess

import pytest
from support.cli import CHECKOUT, feature, until

from quotaspec.clusters import packages
from quotaspec.model.releases import DEFAULT

SAMPLES = CHECKOUT / "tests/data/files"
POD = {"containers": [{"name": "app", "image": "example.invalid/none"}]}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
FAST = "fast.storageclass.storage.k8s.io/requests.storage"


def item(version, kind, name, namespace=None, **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def quota(namespace, **hard):
    return item("v1", "ResourceQuota", "q", namespace, spec={"hard": hard})


def workload(kind, name, **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": POD}
    spec |= {"replicas": 2, "selector": {"matchLabels": {"app": name}}, "template": template}
    return item("apps/v1", kind, name, spec=spec)


JOB = {"template": {"spec": {**POD, "restartPolicy": "Never"}}}
LIVE = [
    item("v1", "LimitRange", "l", spec={"limits": [{"type": "Container", "default": {"cpu": "100m"}}]}),
    item("v1", "ServiceAccount", "robot"),
    item("v1", "ConfigMap", "settings", data={"start": "12:30", "on": "y", "mode": "0o755", "text": "a\n---\nb"}),
    item("v1", "Secret", "login", stringData={"password": "LEAK-exported"}),
    item("v1", "Service", "web", spec={"type": "NodePort", "selector": {"app": "web"}, "ports": [{"port": 80}]}),
    item("v1", "Service", "db", spec={"clusterIP": "None", "selector": {"app": "db"}}),
    workload("Deployment", "web"),
    workload(
        "StatefulSet",
        "db",
        serviceName="db",
        podManagementPolicy="Parallel",
        volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": CLAIM}],
    ),
    item("batch/v1", "Job", "once", spec=JOB),
    item("batch/v1", "CronJob", "never", spec={"schedule": "0 0 1 1 *", "suspend": True, "jobTemplate": {"spec": JOB}}),
    item("v1", "Pod", "bare", spec={**POD, "serviceAccountName": "robot"}),
    quota(None, pods="9", secrets="9", services="9", **{"limits.cpu": "9", "requests.storage": "9Gi"}),
]
SUBJECTS = [
    {"kind": "ServiceAccount", "name": "default", "namespace": "ci"},
    {"kind": "Group", "name": "system:serviceaccounts:ci"},
    {"kind": "ServiceAccount", "name": "default", "namespace": "monitoring"},
]
BUNDLES = {
    "teams": [
        item("v1", "Namespace", "shop"),
        quota("shop", pods="1", **{FAST: "1Gi"}),
        quota("ci", pods="2"),
        item("v1", "namespace", "ci"),
        item("storage.k8s.io/v1", "StorageClass", "fast", provisioner="example.invalid/none"),
        item("rbac.authorization.k8s.io/v1", "ClusterRole", "reader"),
        item(
            *("rbac.authorization.k8s.io/v1", "RoleBinding", "b", "shop"),
            roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "reader"},
            subjects=SUBJECTS,
        ),
    ],
    "pods": [item("v1", "Pod", name, place, spec=POD) for name, place in (("a", "ci"), ("b", "ci"), ("c", "shop"))],
    "claims": [item("v1", "PersistentVolumeClaim", name, spec={**CLAIM, "storageClassName": "fast"}) for name in "ab"],
    "quota": [quota(None, **{FAST: "1Gi"})],
    "class": [item("storage.k8s.io/v1", "StorageClass", "fast", provisioner="example.invalid/none")],
}
SCENARIOS = {
    "export": """
        Given the objects in "export.yaml"
        Then quota "q" has used pods=6, limits.cpu=600m, requests.storage=2Gi, secrets=1, services=2
        And the project holds 1 replica set
        And the project holds 1 cron job
        And config map "settings" has:
          ```
          data: {start: "12:30", "on": "y", mode: "0o755", text: "a\\n---\\nb"}
          ```
    """,
    "namespaces keep their places from file to file": """
        Given the objects in "teams.json"
        And the objects in "pods.json"
        Then quota "q" has used pods=1
        When I work in project "ci"
        Then quota "q" has used pods=2
    """,
    "subjects and roles": """
        Given the objects in "teams.json"
        Then rolebinding "b" has:
          ```
          roleRef: {name: "${namespace}-reader"}
          subjects:
            - {kind: ServiceAccount, namespace: "${namespace}-ci"}
            - {name: "system:serviceaccounts:${namespace}-ci"}
            - {kind: ServiceAccount, namespace: monitoring}
          ```
    """,
    "a class and its quota key": f"""
        Given the objects in "teams.json"
        When I create the objects in "claims.json"
        Then the request is refused with "exceeded quota: q"
        And quota "q" has used {FAST}=1Gi
    """,
    "a namespace's labels": """
        Given the objects in "tier-with-namespace.yaml"
        Then project "tenant-small" has:
          ```
          metadata: {name: "${namespace}", labels: {tier: small}}
          ```
    """,
    "stars": """
        * a quota "q" of pods=0
        * I create a pod "p" with no resources
        * the request is refused with "exceeded quota"
    """,
    "stars after keywords": """
        Given a quota "q" of pods=1
        * a pod "p" with no resources
        When I delete pod "p"
        * I create a pod "r" with no resources
        Then the request is accepted
        * quota "q" has used pods=1
    """,
}
WRONG = {
    "@timeout:1 a false star": '* a quota "q" of pods=1\n* quota "q" has used pods=1',
    "a class that comes after its quota": """
        Given the objects in "quota.json"
        And the objects in "class.json"
        When I create the objects in "claims.json"
        Then the request is accepted
    """,
}


def export_of_a_live_namespace(api, kubeconfig, folder):
    def kubectl(*words, given=None):
        command = [packages.control_plane(DEFAULT) / "kubectl", "--kubeconfig", kubeconfig, "--cache-dir", folder]
        return subprocess.run(
            [*command, "-n", "exported", *words], input=given, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    api.request("POST", "/api/v1/namespaces", {"metadata": {"name": "exported"}}).require()
    until(lambda: api.items("/api/v1/namespaces/exported/serviceaccounts"))
    kubectl("apply", "-f", "-", given="".join(map(json.dumps, LIVE)))
    until(lambda: len(api.items("/api/v1/namespaces/exported/pods")) == 6)
    return kubectl("get", "all,cm,sa,secret,pvc,quota,limits", "-o", "yaml")


@pytest.fixture(scope="module")
def done(module_cli, api, kubeconfig):
    shutil.copytree(SAMPLES, module_cli.folder / "files")
    module_cli.write("files/export.yaml", export_of_a_live_namespace(api, kubeconfig, module_cli.folder / "cache"))
    for name, items in BUNDLES.items():
        module_cli.write(f"files/{name}.json", "\n".join(map(json.dumps, items)))
    module_cli.write("files/test.feature", feature(SCENARIOS | WRONG))
    return module_cli("run", "files", "--kubeconfig", kubeconfig, "--no-html", "--jobs", "2")


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.glob("*.feature")))
def test_sample(done, name):
    results = [each for each in done.summary["scenarios"] if each["file"] == f"files/{name}"]
    assert [(each["verdict"], each["message"]) for each in results] == [("passed", "")]


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(done, name):
    assert done.verdicts[name] == "passed", done.results[name]["message"]


def test_a_star_step_is_checked(done):
    assert done.verdicts["a false star"] == "failed"


def test_a_quota_that_would_miss_a_later_class_is_pointed_out(done):
    result = done.results["a class that comes after its quota"]
    assert (result["verdict"], "put this step first" in result["message"]) == ("broken", True)


def test_an_exported_secret_is_in_no_output(done):
    assert not [path for path in done.out.rglob("*.*") if b"LEAK" in path.read_bytes() or b"TEVBS" in path.read_bytes()]
