"""On a real cluster with a real scheduler, a tenant and add-ons: well-meant steps harm none of them."""

import shutil
import subprocess

import pytest
from support.cli import CHECKOUT, until
from support.platform import users_cluster

from quotaspec.clusters import packages
from quotaspec.model import labels
from quotaspec.model.releases import DEFAULT

CASES = CHECKOUT / "tests/data/safety"
FOREIGN = ("/apis/addon.example.com/v1/clusterpolicies/company-policy", "/apis/config.example.com/v1/ingresses/cluster")
TENANT = "/api/v1/namespaces/tenant/pods/tenant-db"
SCHEDULED = """Feature: Pods from YAML
  Scenario: A workload's pods
    Given these objects:
      '''
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: w}
      spec:
        selector: {matchLabels: {app: w}}
        template:
          metadata: {labels: {app: w}}
          spec: {tolerations: [{operator: Exists}], containers: [{name: app, image: i}]}
      '''
    When I patch deployment "w" with:
      '''
      spec: {template: {spec: {schedulerName: default-scheduler, nodeSelector: null}}}
      '''
    Then deployment "w" has:
      '''
      spec: {template: {spec: {schedulerName: quotaspec-none, nodeSelector: {quotaspec.io/node: none}}}}
      '''
""".replace("'''", '"""')


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    programs = packages.control_plane(DEFAULT)
    with users_cluster(tmp_path_factory.mktemp("cluster")) as (path, api):

        def applied(name):
            command = [
                programs / "kubectl",
                f"--kubeconfig={path}",
                f"--cache-dir={path.parent}/cache",
                "apply",
                "-f",
                CASES / name,
            ]
            return subprocess.run(command, capture_output=True).returncode == 0

        for name in ("foreign-setup.yaml", "foreign-objects.yaml", "preempt-setup.yaml"):  # each waits for the last
            until(lambda name=name: applied(name))
        api.request("PATCH", "/api/v1/nodes/n1", {"spec": {"taints": None}}).require()
        command = [programs / "kube-scheduler", f"--kubeconfig={path}", "--leader-elect=false", "--secure-port=0"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as scheduler:
            try:
                until(lambda: api.get(TENANT)["spec"].get("nodeName"))
                yield path, api
            finally:
                scheduler.kill()


def test_the_cases_harm_nobody_and_leave_nothing(cli, cluster):
    path, api = cluster
    before = [api.get(each)["metadata"] for each in (*FOREIGN, TENANT)]
    shutil.copytree(CASES, cli.folder / "cases")
    cli.write("cases/scheduled.feature", SCHEDULED)
    done = cli("run", "cases", "--kubeconfig", path, "--no-html")
    assert done.verdicts == {
        **dict.fromkeys(
            ("Usage falls to 0", "It is left", "It is charged", "The pod is charged", "A workload's pods"), "passed"
        ),
        "Label it": "broken",
    }
    assert [api.get(each)["metadata"] for each in (*FOREIGN, TENANT)] == before
    assert {
        event["metadata"]["namespace"] for event in api.items("/api/v1/events", {"fieldSelector": "reason=Scheduled"})
    } == {"tenant"}
    assert done.summary["problems"] == []
    for resource in ("/api/v1/namespaces", "/apis/scheduling.k8s.io/v1/priorityclasses"):
        assert api.items(resource, {"labelSelector": labels.RUN}) == []


def test_what_another_controller_holds_is_not_called_removed(cli, cluster):
    path, api = cluster
    held = """
from quotaspec.steps import given

@given("a controller holds it")
def held(project):
    path = f"/apis/scheduling.k8s.io/v1/priorityclasses/{project.own('x')}"
    project.cluster.api.request("PATCH", path, {"metadata": {"finalizers": ["example.com/hold"]}}).require()
"""
    cli.write("conftest.py", held)
    steps = 'Given a priority class "x"\nAnd a controller holds it\nThen the project holds 0 pods'
    done = cli.run({"a": steps}, "--kubeconfig", path, "--timeout", "1")
    assert (done.status, done.verdicts) == (1, {"a": "passed"})
    assert "held by the finalizer example.com/hold" in done.summary["problems"][0]
    swept = cli("sweep", "--kubeconfig", path, "--timeout", "1")
    assert (swept.status, "not removed: priorityclasses" in swept.output) == (1, True)
    [left] = api.items("/apis/scheduling.k8s.io/v1/priorityclasses", {"labelSelector": labels.RUN})
    api.request(
        "PATCH",
        f"/apis/scheduling.k8s.io/v1/priorityclasses/{left['metadata']['name']}",
        {"metadata": {"finalizers": None}},
    )
