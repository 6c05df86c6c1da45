"""quotaspec audit, as an operator would use it."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
import yaml
from audit.tenants import Tenant, connected, found, pod
from fit.apps import container, item, quota, save, workload
from packaging.version import Version
from support.cli import CHECKOUT, until
from support.proxy import spoiling_proxy, status

from quotaspec.clusters import choice, packages

SECRET = "hunter2-hunter2"
RBAC = "rbac.authorization.k8s.io/v1"
ROLE = yaml.safe_load((CHECKOUT / "docs/audit-role.yaml").read_text())


def audit(cli, kubeconfig, *arguments):
    command = [sys.executable, "-P", "-m", "quotaspec", "audit", f"--kubeconfig={kubeconfig}", "--pause=0.5"]
    done = subprocess.run([*command, *arguments], cwd=cli.folder, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    return done


def as_user(tenant, folder, rules, *, everywhere):
    """A kubeconfig for someone who has only these rules."""
    name, api = f"{tenant.name}-reader", tenant.cluster.api
    api.request("POST", f"/apis/{RBAC}/clusterroles", {"metadata": {"name": name}, "rules": rules}).require()
    binding = {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": name}]}
    path = f"/apis/{RBAC}/" + ("clusterrolebindings" if everywhere else f"namespaces/{tenant.name}/rolebindings")
    api.request("POST", path, {"metadata": {"name": name}, **binding}).require()
    until(lambda: api.acting_as(name).request("GET", tenant.cluster.kinds["pods"].path(tenant.name)).accepted)
    config = json.loads(Path(tenant.cluster.handle.kubeconfig).read_text())
    config["users"][0]["user"]["as"], config["contexts"][0]["context"]["namespace"] = name, tenant.name
    (folder / "reader").write_text(json.dumps(config))
    return folder / "reader"


def test_the_manuals_commands_print_what_it_shows(cli, own_keeper):
    folder = shutil.copytree(CHECKOUT / "examples/audit", cli.folder, dirs_exist_ok=True)
    shutil.copy(own_keeper.handle().kubeconfig, folder / "prod.kubeconfig")
    kubectl = [Path(own_keeper.handle().programs) / "kubectl", "--kubeconfig=prod.kubeconfig"]
    subprocess.run([*kubectl, "apply", "-f", "shop.yaml"], cwd=folder, check=True)
    with connected(own_keeper.handle().kubeconfig) as run:
        pods, quotas = (f"/api/v1/namespaces/shop/{resource}" for resource in ("pods", "resourcequotas"))
        until(lambda: len(run.main.api.items(pods)) == 3)
        until(lambda: run.main.api.get(f"{quotas}/shop")["status"].get("used", {}).get("pods") == "3")
        run.main.api.request("PATCH", f"{quotas}/shop/status", {"status": {"used": {"pods": "6"}}}).require()
    shown = re.findall(
        r"```console\n\$ quotaspec audit (.*?)\n(.*?)```", (CHECKOUT / "docs/audit.md").read_text(), re.S
    )
    done = [audit(cli, "prod.kubeconfig", *shlex.split(command), "--no-html") for command, _ in shown]
    assert [(each.returncode, each.stdout) for each in done] == [(1, output) for _, output in shown]
    assert len(done) == 2


def test_it_only_gets_with_the_manuals_role_and_no_secret_reaches_any_output(cli, tenant):
    leaky = {"containers": [container(cpu=None, env=[{"name": "TOKEN", "value": SECRET}], args=[SECRET])]}
    shop = tenant(workload("Deployment", "w", pod=leaky), item("Secret", "s", stringData={"key": SECRET}))
    shop.add(quota({"secrets": "5", "requests.cpu": "1"})).falsify(used={"secrets": "3"})
    assert {verb for rule in ROLE["rules"] for verb in rule["verbs"]} == {"get", "list"}
    reader = as_user(shop, cli.folder, ROLE["rules"], everywhere=True)
    with spoiling_proxy(reader, cli.folder / "watched", lambda *_: None) as proxy:
        done = audit(cli, cli.folder / "watched", "--json")
    answer = json.loads(done.stdout)
    ours = [(each["check"], each["object"]) for each in answer["findings"] if each["namespace"] == shop.name]
    assert (done.returncode, answer["not_checked"]) == (1, [])
    assert ours == [("cannot-restart", "Deployment/w"), ("usage-wrong", "ResourceQuota/q")]
    assert {method for method, path, _ in proxy.forwarded if "watch" not in path} == {"GET"}
    assert {"PartialObjectMetadataList" in accept for path, accept in proxy.accepted if "/secrets" in path} == {True}
    written = [path.read_text() for path in (cli.folder / "reports").rglob("*") if path.is_file()]
    assert (cli.folder / "reports/audit/index.html").exists()
    assert not any(SECRET in text for text in (done.stdout, done.stderr, *written))


def test_what_it_may_not_list_is_not_checked_and_never_clean(cli, tenant):
    shop = tenant(quota({"secrets": "5", "pods": "5"}))
    shop.falsify(used={"secrets": "3"})
    rules = [{**rule, "resources": [each for each in rule["resources"] if each != "secrets"]} for rule in ROLE["rules"]]
    reader = as_user(shop, cli.folder, rules, everywhere=False)
    done = audit(cli, reader, "--no-html")
    assert f"Not checked:\n  {shop.name}: may not list secrets\n" in done.stdout
    assert done.stdout.endswith("No findings in 1 namespace; 1 not fully checked.\n")
    stored = json.loads((cli.folder / "reports/audit/summary.json").read_text())
    assert (done.returncode, stored["counts"]) == (0, {"skipped": 1})
    assert audit(cli, reader, "--no-html", "--fail-on=skipped").returncode == 1
    refused = audit(cli, reader, "--no-html", "--namespace=default", "--json")
    assert (refused.returncode, json.loads(refused.stdout)["namespaces"]) == (3, [])


def test_a_list_that_fails_is_red(tenant, cli):
    shop = tenant(quota({"secrets": "5"}))
    spoil = lambda method, path, body: status(500, "InternalError", "no key") if "/secrets" in path else None  # noqa: E731
    with spoiling_proxy(Path(shop.cluster.handle.kubeconfig), cli.folder / "spoilt", spoil):
        done = audit(cli, "spoilt", f"--namespace={shop.name}", "--no-html")
    assert (done.returncode, "could not list secrets: 500 no key" in done.stdout) == (1, True)


def test_nights_show_what_is_new_what_is_accepted_and_what_came_back(cli, tenant):
    shop = tenant(pod("a"), quota({"pods": "5", "count/secret": "1"}))

    def night():
        done = audit(cli, shop.cluster.handle.kubeconfig, f"--namespace={shop.name}", "--json", "--no-html")
        return done.returncode, [(each["check"], each["new"], each["accepted"]) for each in json.loads(done.stdout)["findings"]]  # fmt: skip

    assert night() == (1, [("dead-key", False, "")])
    cli.write("pyproject.toml", '[[tool.quotaspec.accept]]\ncheck = "dead-key"\nnamespace = "qs-*"\nreason = "OPS-1"\n')
    accepted = ("dead-key", False, "OPS-1")
    for used, expected in (("3", [("usage-wrong", True, "")]), ("1", []), ("4", [("usage-wrong", True, "")])):
        shop.falsify(used={"pods": used})
        assert night() == (len(expected), [accepted, *expected])
    assert night() == (1, [accepted, ("usage-wrong", False, "")])
    junit = ElementTree.parse(cli.folder / "reports/audit/junit.xml").getroot()
    assert (junit.get("failures"), junit.get("skipped")) == ("1", "1")
    assert "recount gives 1" in junit.find(".//failure").text


def test_a_lost_connection_exits_3_and_keeps_what_was_found(cli, tenant):
    shop, seen = tenant(workload("Deployment", "w", cpu=None), quota({"requests.cpu": "1", "pods": "9"})), []
    shop.falsify(used={"pods": "3"})

    def spoil(method, path, body):
        seen.extend(["a look"] if "/resourcequotas" in path else [])
        return "drop before" if len(seen) > 1 else None

    with spoiling_proxy(Path(shop.cluster.handle.kubeconfig), cli.folder / "spoilt", spoil):
        done = audit(cli, "spoilt", f"--namespace={shop.name}", "--json", "--no-html")
    answer = json.loads(done.stdout)
    assert (done.returncode, [each["check"] for each in answer["findings"]]) == (3, ["cannot-restart"])
    assert any("there was no second look: It shows pods=3" in each["reason"] for each in answer["not_checked"])
    stored = json.loads((cli.folder / "reports/audit/summary.json").read_text())
    assert (stored["counts"]["failed"], "does not answer" in stored["problems"][0]) == (1, True)


def test_a_frozen_controller_is_found(own_keeper, audit):
    with connected(own_keeper.handle().kubeconfig) as run:
        shop = Tenant(run.main, quota({"pods": "5"}))
        servers = psutil.Process(int((own_keeper.folder / "pid").read_text())).children()
        next(each for each in servers if each.name().startswith("kube-controller")).send_signal(signal.SIGSTOP)
        shop.request("PATCH", "quota", "q", {"spec": {"hard": {"pods": "2"}}})
        shop.request("POST", "quota", body={**quota({"pods": "1"}), "metadata": {"name": "new"}})
        report = audit(shop, kubeconfig=own_keeper.handle().kubeconfig)
    assert found(report) == ["not-counted ResourceQuota/new", "not-counted ResourceQuota/q"]
    assert report.findings[1].message == "Its status lags its spec: pods is 2, but 5 is in force."


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({}, ["--namespace=shpo"], 'no namespace "shpo"'),
        ({"p.yaml": [item("Secret", "s")]}, ["--policy=p.yaml"], "p.yaml: there is no ResourceQuota or LimitRange"),
        ({"p.yaml": [quota({"pods": "1"}), item("limitrange", "l")]}, ["--policy=p.yaml"], 'p.yaml:3: there is no kind "limitrange"'),
        ({"p.yaml": [quota({"pod": "1"})]}, ["--policy=p.yaml"], "p.yaml:1: ResourceQuota/q is invalid"),
        ({"p.yaml": [item("ResourceQuota", "q", spec={"hrad": {}})]}, ["--policy=p.yaml"], 'unknown field "spec.hrad"'),
        ({"p.yaml": [quota({"pods": "lots"})]}, ["--policy=p.yaml"], "p.yaml:1"),
        ({"pyproject.toml": "[tool.quotaspec]\n\nacept = []"}, [], 'pyproject.toml:3: there is no setting "acept": do you mean "accept"?'),
        ({"pyproject.toml": '[[tool.quotaspec.accept]]\ncheck = "dead-key"'}, [], "pyproject.toml:2: an accepted finding needs a reason"),
        ({"pyproject.toml": '[[tool.quotaspec.accept]]\nreason = "x"\ncheck = "dead"'}, [], 'pyproject.toml:3: there is no check "dead"'),
    ],
)  # fmt: skip
def test_bad_input_exits_2_with_its_place(cli, live, files, arguments, words):
    for name, content in files.items():
        cli.write(name, content) if isinstance(content, str) else save(cli.folder / name, content)
    done = audit(cli, live.handle.kubeconfig, *arguments)
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True)


def test_it_says_when_the_releases_differ(cli, tenant):
    shop = tenant(pod("a"), quota({"pods": "5"}))
    done = audit(cli, shop.cluster.handle.kubeconfig, f"--namespace={shop.name}", "--kubernetes=1.20.3", "--no-html")
    assert (done.returncode, "The cluster runs 1.34.3. Recounts and refusals are those of 1.20.3" in done.stdout) == (
        0,
        True,
    )


def test_a_pod_that_an_older_release_cannot_hold_is_not_checked_and_no_false_alarm(cli, tenant):
    shop = tenant(pod("a", initContainers=[container("side", restartPolicy="Always")]), quota({"requests.cpu": "5"}))
    done = audit(
        cli, shop.cluster.handle.kubeconfig, f"--namespace={shop.name}", "--kubernetes=1.20.3", "--json", "--no-html"
    )
    answer = json.loads(done.stdout)
    assert (answer["findings"], ["restartPolicy" in each["reason"] for each in answer["not_checked"]]) == ([], [True])


@pytest.mark.parametrize(
    ("theirs", "ours"), [("1.33.1", "1.33.2"), ("1.27.9", "1.29.4"), ("1.26.0", "1.25.3"), ("1.40.0", "1.33.4")]
)
def test_the_nearest_release(monkeypatch, theirs, ours):
    monkeypatch.setattr(packages, "installed_releases", list)
    monkeypatch.setattr(
        packages, "usable_releases", lambda: list(map(Version, ["1.25.3", "1.29.4", "1.33.2", "1.33.4"]))
    )
    assert choice.nearest("local", Version(theirs)) == ours
