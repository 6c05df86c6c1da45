"""Scenarios that once got the wrong verdict, or a misleading message. Their files are in data/verdicts."""

import re
import shutil
from pathlib import Path

import pytest
from support.cli import Cli

CASES = Path(__file__).parents[1] / "data" / "verdicts"
OWN_CLUSTER = ("gate-without-its-api", "mutating-policy", "limited-tag-takes-any-word")
PASSED = ("passed", "", "")
MISSPELT = "never used that (name|key): is it misspelt"
# For each scenario: its verdict, the step at which it stops, and what it says.
EXPECTED = {
    "It acts on the next step": PASSED,
    "Its room comes back": PASSED,
    "there is room for exactly one surge pod, so it should be made": PASSED,
    "A pod names one": PASSED,
    "A quota names one": PASSED,
    "A wrong figure for another kind": (
        "failed",
        'And quota "q" has used secrets=0',
        r"secrets +0 +1\s+Waited \d+ s\.$",
    ),
    "An earlier Then fails on a slip, and the bug's step is never reached": (
        "failed",
        "Then the request is accepted",
        "Bad_Name.*not the step of the known bug",
    ),
    "Misspelt pod": ("broken", 'Then pod "databse" has no resources', MISSPELT),
    "Misspelt resource": ("broken", 'Then quota "q" has used request.cpu=0', MISSPELT),
    "Its room comes back when its grace period ends": (
        "failed",
        'And quota "q" has used pods=0',
        r"pods +0 +1\s+Waited \d+ s\.$",
    ),
    "A set-up step is refused": ("broken", 'And a pod "p" with no resources', r"namespaces/qs-\w+-\w+/pods got 403"),
    "usage stays after delete": ("failed", 'Then quota "q" has used pods=1', "pods +1 +0"),
    "usage stays after pod finishes": ("failed", 'Then quota "q" has used pods=1', "pods +1 +0"),
    "deployment stays at 1 after the quota is raised": ("failed", "Then the project holds 1 pod", "It holds 3"),
    "stateful pod does not exist": ("failed", 'Then pod "db-0" does not exist', '"db-0" exists'),
    "deleted deployment keeps its pods": ("failed", "Then the project holds 2 pods", "It holds 0"),
    "deployment has no replicas": ("failed", 'Then deployment "w" has:', r"status\.replicas +\(absent\) +2"),
    "does not exist, name misspelt": ("broken", 'Then pod "databse" does not exist', MISSPELT),
    "does not exist, quota name misspelt": ("broken", 'Then quota "comptue" does not exist', MISSPELT),
    "stale event": (
        "failed",
        'Then replica set "w" has a Warning event "FailedCreate" containing "exceeded quota: q"',
        "from before the last write|out of date",
    ),
    "has null with a misspelt map key": ("broken", 'Then quota "q" has:', MISSPELT),
    "just these reasons, one row covers two clauses": (
        "failed",
        "Then the request is refused for just these reasons:",
        "unexpected: maximum cpu usage",
    ),
    "quota key misspelt, accepted vacuously": ("broken", "", 'Nothing counts "count/secret".*"count/secrets"'),
    "the old status is taken for a finished rollout": (
        "failed",
        'Then deployment "w" has:',
        r"status\.updatedReplicas +1 +\(absent\)",
    ),
    "The requests quota is expected, the limits quota refuses": (
        "failed",
        'Then the request is refused with "memory=1Gi"',
        r"limited: limits\.memory=1Gi",
    ),
    "500Mi is expected, 1500Mi is said": ("failed", 'Then the request is refused in the very words "500Mi"', "=1500Mi"),
    "Another quota's name": (
        "failed",
        'Then the request is refused with "compute, requested: pods=1"',
        "exceeded quota: team-compute",
    ),
}


@pytest.fixture(scope="module", params=["throwaway", "a user's"])
def done(request, kubeconfig, tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("cases"))
    if request.param != "throwaway":
        kubeconfig = shutil.copy(kubeconfig, cli.folder / "copy")
    files = [file for file in CASES.glob("*.feature") if file.stem not in OWN_CLUSTER]
    return cli("run", *files, "--kubeconfig", kubeconfig, "--allow-disruption", "--timeout=3", "--jobs=4", "--no-html")


def test_no_case_is_left_out(done):
    assert (done.status, set(done.results)) == (1, set(EXPECTED))


@pytest.mark.parametrize("scenario", EXPECTED)
def test_case(done, scenario):
    result, (verdict, step, message) = done.results[scenario], EXPECTED[scenario]
    assert (result["verdict"], result["step"]) == (verdict, step), result["message"]
    assert re.search(message, result["message"], re.DOTALL)


def test_cases_that_start_a_cluster_of_their_own(cli):
    done = cli("run", *(CASES / f"{name}.feature" for name in OWN_CLUSTER), "--cluster=local", "--no-html")
    assert done.verdicts == dict.fromkeys(
        ["The cluster starts", "It changes the next pod", "A pod with a class and no quota"], "passed"
    )
