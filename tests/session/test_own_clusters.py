"""Scenarios that stop and start parts of a real control plane, which each has to itself."""

import contextlib
import json
from pathlib import Path

import psutil
import pytest
from support.cli import PASSING

from quotaspec.features import FOLDER

FOUNDING = FOLDER / "bugs" / "cluster-quota-not-enforced.feature"
ON_TWO_SERVERS = "Two API servers: one creates the 10th secret, and each refuses the 11th"
STEPS = """
import json
from pathlib import Path
from quotaspec.steps import then

@then('the clusters of the run are noted in "{name}"')
def note(project, name):
    folders = Path(project.cluster.handle.kubeconfig).parents[1].glob("cluster-*")
    Path(name).write_text(json.dumps([each.name for each in folders]))
"""
SCENARIOS = {
    # The second try can begin only if what the first left stopped is started again.
    "@own-cluster @tries:2 stopped controllers": """
        Given a quota "q" of pods=1
        And a pod "p" with no resources
        When I stop the controller manager
        And I delete pod "p"
        And I create a quota "late" of pods=0
        Then quota "q" has used pods=1
        When I start the controller manager
        Then quota "q" has used pods=0
        When I create a pod "p" with no resources
        Then the request is refused with "exceeded quota: late"
        When I stop the controller manager
    """,
    "@own-cluster no server": """
        When I stop the API server
        And I create a secret "s"
        Then the request is refused
    """,
    "neighbour": PASSING + '    And the clusters of the run are noted in "clusters.json"',
}


def processes_in(folder):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(folder) or str(folder) in " ".join(process.cmdline()):
                found.append(process.name())
    return found


@pytest.fixture
def temporary(cli):
    """Where the run's clusters live."""
    cli.env["TMPDIR"] = str(folder := cli.folder / "temporary")
    folder.mkdir()
    return folder


def test_they_disturb_no_other_scenario_and_their_clusters_end_with_them(cli, temporary):
    cli.write("conftest.py", STEPS)
    done = cli.run(SCENARIOS, "--cluster", "local")
    assert done.verdicts == {"stopped controllers": "passed", "no server": "broken", "neighbour": "passed"}
    assert "does not answer" in done.results["no server"]["message"]
    assert done.summary["problems"] == []
    assert len(json.loads((cli.folder / "clusters.json").read_text())) == 1
    assert (processes_in(temporary), list(temporary.iterdir())) == ([], [])


def test_the_founding_scenario_catches_one_server_of_two_without_the_plugin(cli, temporary):
    lines = [line.strip() for line in FOUNDING.read_text().splitlines()]
    place = f"{FOUNDING}:{lines.index(f'Scenario: {ON_TWO_SERVERS}') + 1}"
    result = cli("run", place, "--cluster", "local", "--fault", "quota-admission-off", "--no-html").results[
        ON_TWO_SERVERS
    ]
    assert (result["verdict"], result["phase"]) == ("failed", "then")
    assert result["step_line"] > lines.index("When I talk to API server 2")  # so the first server did refuse
    assert "The request was accepted" in result["message"]
    assert "is the ResourceQuota admission plugin off" in result["message"]  # so the barrier asked the second too
    assert processes_in(temporary) == []


def test_they_are_skipped_on_a_cluster_that_the_run_did_not_start(cli, kubeconfig):
    results = cli.run({"@api-servers:2 two": PASSING, "one": PASSING}, "--kubeconfig", kubeconfig).results
    assert (results["one"]["verdict"], results["two"]["verdict"]) == ("passed", "skipped")
    assert "--cluster local" in results["two"]["message"]
