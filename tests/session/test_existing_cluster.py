"""A real local control plane stands for a shared cluster: it has a tenant, and runs do not know it for their own."""

import base64
import json
import os
import shutil
import signal
import sys

import pytest
import yaml
from support.cli import CHECKOUT, FAILING, LINGERING, PASSING, feature, until

from quotaspec.kube import kubeconfig
from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kinds
from quotaspec.model import labels

TENANT = [
    ("namespaces", {"metadata": {"name": "shop", "labels": {"user": "dev"}}}),
    ("resourcequotas", {"metadata": {"name": "q"}, "spec": {"hard": {"pods": "3"}}}),
    ("secrets", {"metadata": {"name": "s", "labels": {"app": "httpd-example"}}}),
    ("priorityclasses", {"metadata": {"name": "high"}, "value": 5}),
]


class Shared:
    def __init__(self, keeper, folder):
        self.kubeconfig = shutil.copy(keeper.handle().kubeconfig, folder / "shared")
        self.config = json.loads(self.kubeconfig.read_text())
        self.api = Api(self.kubeconfig)
        self.kinds = Kinds(self.api)

    def create(self, kind, body, namespace="shop"):
        return self.api.request("POST", self.kinds[kind].path(namespace), body).require()

    def state(self):
        """Every object, with its version. Leases and the servers' own bookkeeping move by themselves."""
        kinds = [kind for kind in self.kinds.all() if "delete" in kind.verbs and kind.plural != "leases"]
        return {
            (
                kind.resource,
                item["metadata"].get("namespace"),
                item["metadata"]["name"],
                item["metadata"]["resourceVersion"],
            )
            for kind in kinds
            for item in self.api.get(kind.path())["items"]
            if item["metadata"].get("namespace") != "kube-system" and not kind.group.startswith("flowcontrol")
        }

    def await_lingering(self, count=1):
        query = {"fieldSelector": "metadata.name=lingering"}
        until(lambda: len(self.api.get("/api/v1/resourcequotas", query)["items"]) >= count)

    def as_user(self, path, user):
        kubeconfig.write(path, self.config["clusters"][0]["cluster"], user)
        return path

    def token_with(self, name, rules):
        self.create("serviceaccounts", {"metadata": {"name": name}})
        self.create("clusterroles", {"metadata": {"name": name}, "rules": rules})
        subjects = [{"kind": "ServiceAccount", "name": name, "namespace": "shop"}]
        binding = {"metadata": {"name": name}, "subjects": subjects, "roleRef": {"kind": "ClusterRole", "name": name}}
        self.create("clusterrolebindings", binding)
        return self.api.request("POST", f"/api/v1/namespaces/shop/serviceaccounts/{name}/token", {}).require()[
            "status"
        ]["token"]


@pytest.fixture(scope="module")
def shared(module_keeper, tmp_path_factory):
    cluster = Shared(module_keeper, tmp_path_factory.mktemp("shared"))
    for kind, body in TENANT:
        cluster.create(kind, body)
    settled = {("serviceaccounts", "shop", "default"), ("configmaps", "shop", "kube-root-ca.crt")}
    until(lambda: cluster.api.get("/api/v1/namespaces/shop/resourcequotas/q")["status"])
    until(lambda: cluster.api.get("/apis/rbac.authorization.k8s.io/v1/clusterroles/admin")["rules"])
    until(lambda: settled <= {each[:3] for each in cluster.state()} and cluster.state() == cluster.state())
    return cluster


@pytest.fixture
def unchanged(shared):
    before = shared.state()
    yield before
    assert shared.state() == before


def everything_written(done):
    return done.output + "".join(path.read_text() for path in done.out.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def with_the_role(shared, tmp_path_factory):
    """The kubeconfig of a user who has the role of the manual, and nothing else."""
    rules = next(yaml.safe_load_all((CHECKOUT / "docs/role.yaml").read_text()))["rules"]
    return shared.as_user(tmp_path_factory.mktemp("role") / "config", {"token": shared.token_with("suite", rules)})


def test_the_manuals_role_runs_the_suite_and_leaves_the_cluster_as_it_was(cli, shared, with_the_role, unchanged):
    done = cli("run", "--kubeconfig", with_the_role, "--no-html", "--jobs", "2")
    assert done.status == 0
    assert not any("needs a permission" in result["message"] for result in done.results.values())
    assert done.output.index("existing cluster: Kubernetes v1.") < done.output.index("capabilities:")
    assert done.summary["counts"]["passed"] > 170
    skipped = {
        result["message"].partition(":")[0] for result in done.results.values() if result["verdict"] == "skipped"
    }
    assert "needs disruption" in skipped


def create(text):
    return f'When I create:\n"""\n{text}\n"""\nThen the request is accepted'


def test_what_is_not_the_scenarios_own_is_refused(cli, shared, unchanged):
    accepted = "\nThen the request is accepted"
    refused = {
        "namespace in a patch": 'Given a secret "s"\nWhen I patch secret "s" with:\n"""\nmetadata: {namespace: shop}\n"""'
        + accepted,
        "delete": 'When I delete namespace "shop"' + accepted,
        "label": 'When I label priorityclass "high" with "a=b"' + accepted,
        "delete by label": 'When I delete the namespaces labelled "user=dev"' + accepted,
        "path": 'When I delete secret "../../shop/secrets/s"' + accepted,
        "project": 'When I work in project "shop"\nAnd I delete secret "s"' + accepted,
        "command": 'When I run "kubectl delete ns/shop"' + accepted,
        "command, two kinds": 'When I run "kubectl delete pods,priorityclasses.scheduling --all"' + accepted,
    }
    skipped = {
        "node": create("{apiVersion: v1, kind: Node, metadata: {name: '${namespace}'}}"),
        "load balancer": 'When I create a LoadBalancer service "s"' + accepted,
        "becomes one": 'Given a ClusterIP service "s"\nWhen I change service "s" to LoadBalancer' + accepted,
        "volume": 'When I create a claim "c" of 1Gi with no class' + accepted,
        "class by annotation": create(
            "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: '${namespace}'},"
            " metadata: {name: c, annotations: {volume.beta.kubernetes.io/storage-class: standard}}}"
        ),
        "default class": 'When I make "x" the default storage class' + accepted,
        "a kind that is not known to be harmless": create(
            "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i}}"
        ),
        "binding": create("{apiVersion: v1, kind: Binding, metadata: {name: p}, target: {name: n1}}"),
        "a command's pods": 'When I run "kubectl create deployment w --image=i"' + accepted,
        "a role that others take in": create(
            "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,"
            " metadata: {name: r, labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}}"
        ),
    }
    moved = {
        "namespace in yaml": create("{apiVersion: v1, kind: Secret, metadata: {name: t, namespace: shop}}"),
        "a tenant's namespace": create("{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: b}}}"),
        "shared name": create(
            "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}"
        ),
    }
    done = cli.run(refused | skipped | moved, "--kubeconfig", shared.kubeconfig)
    assert done.verdicts == dict.fromkeys(refused, "broken") | dict.fromkeys(skipped, "skipped") | dict.fromkeys(
        moved, "passed"
    )
    assert not any("404" in result["message"] for result in done.results.values())


def test_a_webhook_reaches_only_the_scenarios_namespaces(cli, shared, unchanged):
    webhook = """
    Given these objects:
      '''
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: "${namespace}"}
      webhooks:
        - {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1],
           clientConfig: {service: {name: none, namespace: "${namespace}"}},
           rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [podtemplates]}]}
      '''
    Then validatingwebhookconfiguration "${namespace}" has:
      '''
      webhooks:
        - {namespaceSelector: {matchLabels: {quotaspec.io/scenario: "${namespace}"}}, rules: [{scope: Namespaced}]}
      '''
    """.replace("'''", '"""')
    balancer = 'When I create a LoadBalancer service "s"\nThen the request is accepted'
    done = cli.run({"webhook": webhook, "opted in": balancer}, "--kubeconfig", shared.kubeconfig, "--allow-disruption")
    assert done.verdicts == {"webhook": "passed", "opted in": "passed"}


@pytest.mark.parametrize(("number", "jobs"), [(signal.SIGINT, "1"), (signal.SIGHUP, "1"), (signal.SIGTERM, "2")])
def test_an_interrupted_run_cleans_up_and_keeps_its_results(cli, shared, unchanged, number, jobs):
    cli.write("a.feature", feature({"first": PASSING, "second": LINGERING}))
    run = cli.start("run", "a.feature", "--kubeconfig", shared.kubeconfig, "--jobs", jobs, "-v")
    printed = ""
    while "passed" not in printed:  # not by lines: the line of a verdict is ended only by the next one
        printed += os.read(run.stdout.fileno(), 1000).decode() or pytest.fail(printed)
    shared.await_lingering()
    run.send_signal(number)
    done = cli.finish(run)
    assert (done.status, done.verdicts) == (130, {"first": "passed"})


def test_sweep_removes_what_a_killed_run_left_and_spares_a_live_one(cli, shared, unchanged):
    cli.write("a.feature", feature({"a": LINGERING}))
    arguments = ["run", "a.feature", "--kubeconfig", shared.kubeconfig]
    *killed, live = (
        cli.start(*arguments, "--out", out, "--jobs", jobs) for out, jobs in zip("abc", "122", strict=True)
    )
    shared.await_lingering(3)
    for run in killed:
        run.kill()
        run.communicate()
    try:
        done = cli("sweep", "--kubeconfig", shared.kubeconfig)
        assert (done.status, "removing priorityclasses" in done.output, done.output.count("spared run")) == (0, True, 1)
        left = shared.api.get("/api/v1/namespaces", {"labelSelector": labels.RUN})["items"]
        assert [each["status"]["phase"] for each in left] == ["Active"] * 4
    finally:
        live.terminate()
        live.communicate()


def test_keep_failed_keeps_only_the_failed_until_sweep(cli, shared, unchanged):
    done = cli.run({"good": PASSING, "bad": FAILING}, "--kubeconfig", shared.kubeconfig, "--keep-failed")
    [kept] = shared.api.get("/api/v1/namespaces", {"labelSelector": labels.RUN})["items"]
    name = kept["metadata"]["name"]
    assert name in done.output
    assert f"would remove namespaces/{name}" in cli("sweep", "--kubeconfig", shared.kubeconfig, "--dry-run").output
    assert shared.api.get(f"/api/v1/namespaces/{name}/pods/p")
    assert cli("sweep", "--kubeconfig", shared.kubeconfig).status == 0


def test_the_variable_alone_is_never_used(cli, shared, unchanged):
    cli.env["KUBECONFIG"] = str(shared.kubeconfig)
    done = cli.run({"a": PASSING}, "--cluster", "local")
    assert (done.status, shared.api.server in done.output) == (0, False)
    assert cli("sweep").status == cli.run({"a": PASSING}, "--context", "quotaspec").status == 2


def test_a_limited_user_gets_one_error_or_named_skips(cli, shared):
    nobody = shared.as_user(cli.folder / "nobody", {"token": shared.token_with("nobody", [])})
    done = cli.run({"a": PASSING}, "--kubeconfig", nobody)
    assert (done.status, "may not" in done.output, "create namespaces" in done.output) == (3, True, True)

    rules = next(yaml.safe_load_all((CHECKOUT / "docs/role.yaml").read_text()))["rules"]
    rules = [rule for rule in rules if "priorityclasses" not in rule["resources"]]
    token = shared.token_with("tester", rules)
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": token}}
    plugin = {"apiVersion": answer["apiVersion"], "command": sys.executable, "interactiveMode": "Never"}
    tester = shared.as_user(
        cli.folder / "tester", {"exec": {**plugin, "args": ["-c", f"print({json.dumps(answer)!r})"]}}
    )
    done = cli.run(
        {"a": PASSING, "b": 'Given a priority class "x"\n' + PASSING.replace("Given", "And").replace("    ", "")},
        "--kubeconfig",
        tester,
    )
    assert (done.status, done.verdicts) == (0, {"a": "passed", "b": "skipped"})
    assert 'cannot create resource "priorityclasses"' in done.output
    assert token not in everything_written(done)


def test_a_kubeconfig_that_says_to_act_as_someone_is_obeyed(cli, shared):
    lowly = shared.as_user(cli.folder / "lowly", {**shared.config["users"][0]["user"], "as": "lowly"})
    assert "may not" in cli.run({"a": PASSING}, "--kubeconfig", lowly).output


@pytest.mark.parametrize(
    ("user", "status", "words"),
    [
        ({"token": "stale-credential"}, 3, "does not accept the credentials"),
        (
            {"exec": {"apiVersion": "v1", "command": "sh", "args": ["-c", "echo stale-credential >&2; exit 1"]}},
            3,
            "plugin",
        ),
        ({"client-certificate": "absent.pem", "client-key": "absent.pem"}, 2, "absent.pem"),
    ],
)
def test_bad_credentials_are_explained_and_not_shown(cli, shared, user, status, words):
    done = cli.run({"a": PASSING}, "--kubeconfig", shared.as_user(cli.folder / "config", user))
    assert (done.status, words in done.output) == (status, True)
    assert "stale-credential" not in everything_written(done)


def test_no_credential_or_secret_value_is_written(cli, shared):
    value = "hunter2-the-password"
    secret = f"{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, stringData: {{key: {value}}}}}"
    given = f'Given these objects:\n"""\n{secret}\n"""\n'
    scenarios = {
        "compared": given + 'Then secret "s" has:\n"""\ndata: {key: b3RoZXI=}\n"""',
        "echoed": given + 'When I patch secret "s" with:\n"""\ntypo: 1\n"""\nThen the request is accepted',
        "listed": given + "Then the project holds 7 secrets",
        "command": f'When I run "kubectl create secret generic s --from-literal=key={value}"\nThen the request is refused',
        "@since:1.99 skipped": given + "Then the project holds 1 secret",
    }
    written = everything_written(cli.run(scenarios, "--kubeconfig", shared.kubeconfig, "--timeout", "2"))
    assert "stringData" in written
    for credential in (value, base64.b64encode(value.encode()).decode(), shared.config["users"][0]["user"]["token"]):
        assert credential not in written


def test_a_swept_run_does_not_find_its_objects_absent(cli, shared, unchanged):
    swept = """
from quotaspec.steps import when

@when("the run is swept")
def swept(project):
    project.cluster.api.request("DELETE", f"/api/v1/namespaces/{project.namespace}").require()
"""
    cli.write("conftest.py", swept)
    steps = 'Given a secret "s"\nWhen the run is swept\nThen secret "s" does not exist'
    result = cli.run({"a": steps}, "--kubeconfig", shared.kubeconfig).results["a"]
    assert (result["verdict"], "was removed while the scenario ran" in result["message"]) == ("broken", True)
