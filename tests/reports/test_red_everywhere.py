"""What makes a run red does so in every output."""

import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from stored import allure_results, green_files, nights, shown
from support.cli import feature

STEPS = """
from pathlib import Path
from quotaspec.model.errors import Interference
from quotaspec.steps import then

pytest_plugins = ["quotaspec.fixtures.plugin"]

@then("all is well")
def well():
    pass

@then('the policy "{name}" interferes')
def interferes(name):
    raise Interference(f"{name} refused the pod.", name)

@then("it fails the first time")
def first_time():
    first = not Path("seen").exists()
    Path("seen").touch()
    assert not first
"""
WELL = "Then all is well"


@pytest.fixture(autouse=True)
def _steps(cli):
    cli.write("conftest.py", STEPS)


def test_a_cluster_that_does_not_enforce_quotas(cli, page):
    cli.write("a.feature", feature({"a": WELL}))
    arguments = ["--cluster=local", "--fault=quota-admission-off", "--timeout=2", "--alluredir=theirs"]
    done = cli("a.feature", *arguments, module="pytest")
    assert (done.status, done.verdicts, green_files(done.out)) == (1, {"a": "passed"}, [])
    assert "1 passed, 1 problem(s)" in done.output.splitlines()[-1]
    for text in (done.output, *((done.out / name).read_text() for name in ("summary.json", "summary.md", "junit.xml"))):
        assert "does not enforce" in text
    assert sorted(each["status"] for each in allure_results(cli.folder / "theirs")) == ["failed", "passed"]
    page.goto((done.out / "index.html").as_uri())
    expect(page.get_by_text("quotaspec on local 1.34.3 quota-admission-off: 1 problem(s)")).to_be_visible()
    expect(page.get_by_text("does not enforce").first).to_be_visible()


def test_an_inconclusive_scenario_is_red_until_its_policy_is_accepted(cli, kubeconfig):
    scenarios = {"a": WELL, "b": 'Then the policy "gate" interferes', "c": 'Then the policy "fence" interferes'}
    cli.write("test.feature", feature(scenarios))
    done = cli("run", "test.feature", "--kubeconfig", kubeconfig, "--accept-policy", "gate")
    assert (done.status, done.verdicts) == (1, {"a": "passed", "b": "inconclusive", "c": "inconclusive"})
    assert [bool(each["accepted"]) for each in done.results.values()] == [False, True, False]
    assert "  fence refused the pod.\n    test.feature:9  c\n" in done.output
    summary = (done.out / "summary.md").read_text()
    assert "b (local 1.34.3): gate refused the pod. Accepted for this cluster: gate.\n" in summary
    assert "c (local 1.34.3): fence refused the pod.\n" in summary
    cases = ElementTree.parse(done.out / "junit.xml").iter("testcase")
    assert [[detail.tag for detail in case] for case in cases] == [[], ["skipped"], ["error"]]
    page = {each["name"]: (each["status"], each["categories"][0]["name"]) for each in shown(done.out) if each["error"]}
    assert page == {"b": ("skipped", "Could not tell"), "c": ("broken", "Could not tell")}
    assert cli.run(scenarios, "--kubeconfig", kubeconfig, "--accept-policy=gate", "--accept-policy=fence").status == 0


def test_a_failure_is_no_retry_of_a_later_pass(cli, kubeconfig):
    cli.write("a.feature", feature({"a": "Then it fails the first time"}))
    done = cli("run", "a.feature", "--kubeconfig", kubeconfig, "--repeat", "3")
    page = sorted((each["status"], each["retries"]) for each in shown(done.out))
    assert (done.status, page) == (1, [("failed", []), ("passed", []), ("passed", [])])
    assert len({each["historyId"] for each in allure_results(done.out / "allure-results")}) == 3
    assert nights(done.out)[0]["quotaspec"]["clusters"][0]["scenarios"]["a.feature: a"]["verdict"] == "failed"


def test_scenarios_that_pytest_never_reached(cli, kubeconfig):
    cli.write("test_other.py", "def test_other():\n    assert False\n")
    cli.write("a.feature", feature({"a": WELL}))
    done = cli("-x", f"--kubeconfig={kubeconfig}", module="pytest")
    assert (done.status, done.summary["problems"]) == (1, ["The run stopped early, after 0 of 1."])


def test_an_existing_cluster_is_named_after_its_context_and_address(cli, kubeconfig, api):
    shutil.copy(kubeconfig, cli.folder / "theirs.yaml")
    done = cli.run({"a": WELL}, "--kubeconfig", "theirs.yaml")
    assert (done.status, done.results["a"]["name"]) == (0, f"quotaspec at {api.server.removeprefix('https://')}")
