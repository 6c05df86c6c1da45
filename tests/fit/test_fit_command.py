"""quotaspec fit, as a team would use it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time

import pytest
import yaml
from fit.apps import container, item, quota, save, workload
from support.cli import CHECKOUT, Cli, feature
from support.platform import users_cluster

from quotaspec.model import labels

WEB = workload("Deployment", "web", replicas=2)


@pytest.fixture
def example(tmp_path):
    return Cli(shutil.copytree(CHECKOUT / "examples/fit", tmp_path / "team"))


def fit(cli, kubeconfig, *arguments, text=None):
    command = [sys.executable, "-P", "-m", "quotaspec", "fit", *map(str, arguments), f"--kubeconfig={kubeconfig}"]
    done = subprocess.run(command, cwd=cli.folder, input=text, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    return done


def test_the_manuals_commands_print_what_it_shows(example, kubeconfig):
    shown = re.findall(r"```console\n\$ quotaspec fit (.*?)\n(.*?)```", (CHECKOUT / "docs/fit.md").read_text(), re.S)
    done = [fit(example, kubeconfig, *shlex.split(command)) for command, _ in shown]
    assert [each.stdout for each in done] == [output for _, output in shown]
    assert [each.returncode for each in done] == [1, 0]


def test_the_examples_workflow_passes_and_fails_for_a_hook_with_no_resources(example, kubeconfig):
    steps = yaml.safe_load((example.folder / ".github/workflows/fit.yml").read_text())["jobs"]["fit"]["steps"]
    assert example(*shlex.split(steps[-1]["run"])[1:]).status == 0
    done = fit(example, kubeconfig, "shop", "--policy", "medium.yaml", "--json")
    stages = json.loads(done.stdout)["stages"]
    assert (done.returncode, [stage["verdict"] for stage in stages.values()]) == (1, ["stuck", None, None])
    assert [each["object"] for each in stages["install"]["refusals"]] == ["Job/migrate"]
    assert [stage["needs"]["secrets"] for stage in stages.values()] == ["1", "2", "2"]  # Helm's own records


def test_a_folder_of_every_form_and_standard_input_are_one_application(cli, kubeconfig):
    save(cli.folder / "app/base/web.yaml", [WEB])
    cli.write(
        "app/base/kustomization.yaml", "resources: [web.yaml]\nnamespace: shop\nreplicas: [{name: web, count: 3}]\n"
    )
    objects = [workload("Deployment", "${NAME}", replicas="${{COUNT}}")]
    parameters = [{"name": "NAME", "value": "worker"}, {"name": "COUNT", "required": True}]
    save(
        cli.folder / "app/worker.json",
        [{**item("Template", "t", objects=objects, parameters=parameters), "apiVersion": "template.openshift.io/v1"}],
    )
    cli.write("app/README.md", "no manifest")
    cli.write("values.env", "COUNT=4\n")
    pod = json.dumps(item("Pod", "p", spec={"containers": [container()]}))
    done = fit(cli, kubeconfig, "app", "-", "--values", "values.env", "--json", "--suggest", text=pod)
    answer = json.loads(done.stdout)
    assert (answer["stages"]["install"]["needs"]["pods"], answer["suggestion"]["spec"]["hard"]["pods"]) == ("8", "10")


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({"app.yaml": "kind: Pod\n a: b: c"}, [], "app.yaml:2: bad YAML"),
        ({"app.yaml": "# nothing"}, [], "app.yaml: there is no manifest"),
        ({"app.yaml": "a: b"}, [], "app.yaml: object 1 has no apiVersion"),
        ({"p.yaml": json.dumps(WEB)}, ["--policy", "p.yaml"], "p.yaml: there is no ResourceQuota or LimitRange"),
        (
            {"p.yaml": json.dumps(quota({"pods": "1.5"}))},
            ["--policy", "p.yaml"],
            "p.yaml:1: ResourceQuota/q is invalid",
        ),
        (
            {"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/templates/a.yaml": "{{ fail 1 }}"},
            ["c"],
            "c: helm cannot render it",
        ),
        ({"k/kustomization.yaml": "resources: [absent.yaml]"}, ["k"], "k: kustomize cannot render it"),
        ({}, ["absent"], "there is no file or folder absent"),
        (
            {
                f"{name}.yaml": json.dumps({**WEB, "metadata": {"name": "web", "namespace": name}})
                for name in ("app", "other")
            },
            ["other.yaml"],
            "spans several namespaces, each with quotas of its own: app, other",
        ),
    ],
)
def test_bad_input_exits_2_with_the_file_and_the_cause(cli, kubeconfig, files, arguments, words):
    for name, text in ({"app.yaml": json.dumps(WEB)} | files).items():
        cli.write(name, text)
    done = fit(cli, kubeconfig, "app.yaml", *arguments)
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True)


def test_on_a_users_cluster_its_injectors_have_their_say_and_nothing_real_is_made(cli):
    namespace = item("Namespace", "shop")
    namespace["metadata"]["labels"] = {labels.OVERRIDE_OPT_IN: "true"}
    save(cli.folder / "policy.yaml", [namespace, quota({"limits.cpu": "4"})])
    sized = {"containers": [{**container(), "resources": {"limits": {"memory": "512Mi"}}}]}
    claim = {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": "real",
        "resources": {"requests": {"storage": "1Gi"}},
    }
    app = [
        workload("Deployment", "web", pod=sized),
        workload("DaemonSet", "agent", pod=sized),
        item("Service", "web", spec={"type": "LoadBalancer", "ports": [{"port": 80}]}),
        item("PersistentVolumeClaim", "data", spec=claim),
        {**item("Ingress", "web"), "apiVersion": "networking.k8s.io/v1"},
    ]
    save(cli.folder / "app.yaml", app)
    with users_cluster(cli.folder) as (path, api):
        since = api.get("/api/v1/pods")["metadata"]["resourceVersion"]
        answer = json.loads(fit(cli, path, "app.yaml", "--policy", "policy.yaml", "--json").stdout)
        assert api.items("/api/v1/namespaces", {"labelSelector": labels.RUN}) == api.items("/api/v1/nodes") == []

        def made(resource, field):
            events = api.watch(
                f"/api/v1/{resource}", {"resourceVersion": since, "timeoutSeconds": "1"}, time.monotonic() + 5
            )
            return {
                event["object"]["spec"].get(field)
                for event in events
                if "sentinel" not in event["object"]["metadata"]["name"]
            }

        assert made("pods", "schedulerName") == {"quotaspec-none"}
        assert made("services", "loadBalancerClass") == {"quotaspec.invalid/none"}
        assert [name.startswith("qs-") for name in made("persistentvolumeclaims", "storageClassName")] in (
            [True],
            [True, True],
        )
    stages = answer["stages"].values()
    assert [(stage["verdict"], stage["needs"]["limits.cpu"]) for stage in stages] == [("fits", "4"), ("stuck", "5")]
    assert [each["object"] for each in answer["not_played"]] == ["Ingress/web", "DaemonSet/agent"]


def test_a_cluster_that_enforces_nothing_gives_no_verdict(cli):
    save(cli.folder / "app.yaml", [WEB])
    with users_cluster(cli.folder, fault="quota-admission-off") as (path, _):
        done = fit(cli, path, "app.yaml")
    assert (done.returncode, done.stdout, "does not enforce quotas" in done.stderr) == (3, "", True)


def test_in_a_feature_the_table_and_its_picture_go_into_the_report(cli, kubeconfig):
    save(cli.folder / "app.yaml", [WEB])
    install = 'Given a quota "q" of pods=1\nWhen I install the application in "app.yaml"\n'
    scenarios = {
        "judged": install + 'Then it is stuck with "exceeded quota: q"',
        "unjudged": install + "Then it needs pods=2",
    }
    done = cli.run(scenarios, "--kubeconfig", kubeconfig)
    assert done.verdicts == {"judged": "passed", "unjudged": "failed"}
    results = done.out / "allure-results"
    step = json.loads(next(results.glob("*-result.json")).read_text())["steps"][1]
    attached = {each["name"]: (results / each["source"]).read_text() for each in step["attachments"]}
    assert re.search(r"pods +1 +2 \*", attached["Needs against the quota"])
    assert "pods in q: at most 1" in attached["Usage over the stages"]
    cli.write("typo.feature", feature({"a": scenarios["judged"].replace("app.yaml", "ap.yaml")}))
    assert "typo.feature:5: there is no file or folder ap.yaml" in cli("lint", "typo.feature").output


@pytest.mark.skipif("OPENSHIFT_KUBECONFIG" not in os.environ, reason="set OPENSHIFT_KUBECONFIG to run this")
@pytest.mark.parametrize(
    ("cpu", "unavailable", "verdict"), [("1", 0, "fits"), ("400m", 0, "stuck"), ("400m", 1, "stuck")]
)
def test_a_deployment_config_rolls_out_as_its_deployer_would(cli, cpu, unavailable, verdict):
    strategy = {
        "rollingParams": {"maxSurge": 1, "maxUnavailable": unavailable},
        "resources": {"requests": {"cpu": "0"}},
    }
    config = workload("DeploymentConfig", "web", "200m", replicas=2, selector={"app": "web"}, strategy=strategy)
    save(cli.folder / "app.yaml", [{**config, "apiVersion": "apps.openshift.io/v1"}])
    save(cli.folder / "quota.yaml", [quota({"requests.cpu": cpu})])
    done = fit(cli, os.environ["OPENSHIFT_KUBECONFIG"], "app.yaml", "--policy", "quota.yaml", "--json")
    rollout = json.loads(done.stdout)["stages"]["rollout"]
    assert (rollout["verdict"], rollout["needs"]["requests.cpu"]) == (verdict, "600m")
