"""Verdicts, exit statuses, choosing scenarios, and the commands for authors."""

import shlex
import shutil
from xml.etree import ElementTree

import pytest
from support.cli import CHECKOUT, FAILING, PASSING, Cli, feature

BROKEN = 'Given I delete pod "absent"\nThen the project holds 0 pods'
UNCHECKED = 'Given a quota "q" of pods=0\nWhen I create a pod "p" with no resources\nThen the project holds 0 pods'
EVERY_VERDICT = {
    "passed": PASSING,
    "failed": FAILING,
    "broken": BROKEN,
    "@broken-in:>=1.17 known-bug": FAILING,
    "@broken-in:<1.18 @broken-in:>=1.20 fixed": PASSING,
    "@needs:cluster-quota skipped": PASSING,
}


@pytest.fixture
def run(cli, kubeconfig):
    return lambda scenarios, *arguments: cli.run(scenarios, "--kubeconfig", kubeconfig, *arguments)


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_every_verdict_reaches_the_terminal_and_the_files(run, jobs):
    done = run(EVERY_VERDICT, "--jobs", jobs)
    assert done.status == 1
    assert done.verdicts == {name: name for name in ("passed", "failed", "broken", "known-bug", "fixed", "skipped")}
    assert done.results["failed"].keys() >= {"file", "scenario", "kubernetes", "verdict", "step", "message", "seconds"}
    assert "test.feature:10  Then the request is refused" in done.output
    assert "needs cluster-quota: clusterresourcequotas.quota.openshift.io is not served" in done.output
    assert "Traceback" not in done.output
    totals = ElementTree.parse(done.out / "junit.xml").getroot().attrib
    assert [totals[name] for name in ("tests", "failures", "errors", "skipped")] == ["6", "1", "1", "2"]


def test_only_a_failure_at_a_then_step_is_a_known_bug(run):
    done = run(
        {"@broken-in:>=1.17 set-up": BROKEN, "@broken-in:>=1.17 unchecked": UNCHECKED, "@broken-in:<1.20 old": FAILING}
    )
    assert done.verdicts == {"set-up": "broken", "unchecked": "failed", "old": "failed"}


@pytest.mark.parametrize(
    ("scenarios", "arguments", "status"),
    [
        ({"@broken-in:>=1.17 a": FAILING, "@broken-in:>=1.17 b": PASSING}, [], 0),
        ({"@broken-in:>=1.17 a": FAILING}, ["--fail-on", "known-bug"], 1),
        ({"@broken-in:>=1.17 a": PASSING}, ["--fail-on", "fixed"], 1),
        ({"@since:1.99 a": PASSING, "@before:1.20 b": PASSING, "@gate:NoSuchGate c": PASSING}, [], 2),
        ({"a": PASSING}, ["--tags", "absent"], 2),
        ({"a": PASSING}, ["--tags", "a and"], 2),
        ({"a": PASSING}, ["--fault", "events-lost"], 2),
        ({"a": PASSING}, ["--context", "absent"], 2),
        ({"a": PASSING}, ["--shard", "3/2"], 2),
    ],
)
def test_exit_status(run, scenarios, arguments, status):
    assert run(scenarios, *arguments).status == status


def test_workers_are_separate_processes_on_one_cluster(cli):
    step = 'import os\nfrom quotaspec.steps import then\n@then("I tell")\ndef tell(project):\n'
    cli.write("conftest.py", step + '    raise AssertionError(f"{os.getpid()} {project.api.server}")\n')
    done = cli.run({str(number): "Then I tell" for number in range(8)}, "--cluster", "local", "--jobs", "2")
    processes, servers = zip(*(result["message"].split() for result in done.results.values()), strict=True)
    assert (len(set(processes)), len(set(servers))) == (2, 1)


def test_the_pods_that_sentences_build_meet_the_restricted_level(run):
    steps = """
    Given a project "strict" labelled "pod-security.kubernetes.io/enforce=restricted"
    When I create a pod "p" with no resources and a sidecar "side" with no resources
    Then the request is accepted
    When I run "kubectl run plain --image=example.invalid/none"
    Then the command fails with "violates PodSecurity"
    """
    assert run({"a": steps}).verdicts == {"a": "passed"}


def test_a_gate_that_is_on_is_detected(run):
    assert run({"@gate:PodDeletionCost a": PASSING}).verdicts == {"a": "passed"}


def test_choosing_by_tag_and_shard(run):
    scenarios = {"@x a": PASSING, "@x @y b": PASSING, "c": PASSING, "@slow d": PASSING}
    assert set(run(scenarios, "--tags", "@x and not y").verdicts) == {"a"}
    assert set(run(scenarios, "--tags", "slow").verdicts) == {"d"}
    assert [set(run(scenarios, "--shard", part).verdicts) for part in ("1/2", "2/2")] == [{"a", "c"}, {"b"}]


def test_the_rerun_command_runs_just_that_row(cli, kubeconfig):
    steps = 'Given a quota "q" of pods=<n>\nWhen I create a pod "p" with no resources\nThen the request is accepted'
    cli.write(
        "a b.feature",
        f"Feature: F\nScenario Outline: S\n{steps}\nExamples:\n|n|\n|1|\n@since:1.99\nExamples:\n|n|\n|2|\nExamples:\n|n|\n|0|\n",
    )
    done = cli("run", "a b.feature", "--kubeconfig", kubeconfig, "--no-html")
    assert done.verdicts == {"S [1]": "passed", "S [2]": "skipped", "S [0]": "failed"}
    assert cli(*shlex.split(done.results["S [0]"]["rerun"])[1:], "--no-html").verdicts == {"S [0]": "failed"}


def test_only_files_that_a_run_wrote_are_replaced(cli, run):
    foreign = cli.write("reports/out/allure-results/theirs-result.json", "{}")
    assert run({"a": PASSING}).status == run({"b": PASSING}).status == 0
    assert len(list(foreign.parent.glob("*-result.json"))) == 2
    assert set(run({"typo": PASSING}, "--context", "typo").verdicts) == {"b"}
    page = cli.write("reports/out/index.html", "mine")
    done = run({"c": PASSING})
    assert (done.status, page.read_text(), set(done.verdicts)) == (2, "mine", {"b"})


def test_a_new_feature_runs_as_it_is_and_is_never_overwritten(cli, kubeconfig):
    assert cli("new", "features/my-bug").status == 0
    assert cli("new", "features/my-bug").status == 2
    assert cli("run", "features/my-bug.feature", "--kubeconfig", kubeconfig, "--no-html").status == 0


def test_a_built_in_file_can_be_named_from_any_folder(cli, kubeconfig):
    done = cli("run", "features/bugs/older-pod-deadline-refused-again.feature", "--kubeconfig", kubeconfig, "--no-html")
    assert list(done.verdicts.values()) == ["known-bug"]


def test_a_teams_own_steps(tmp_path, kubeconfig):
    team = Cli(shutil.copytree(CHECKOUT / "examples/team", tmp_path / "team"))
    assert team("lint", "features").status == 0
    assert Cli(team.folder / "features")("lint", "standard.feature").status == 0
    assert "Then there is room for 3 more pods" in team("steps", "room").output
    assert team("run", "features", "--kubeconfig", kubeconfig, "--no-html").status == 0
    assert team("features", f"--kubeconfig={kubeconfig}", "--no-html", "--jobs=2", module="pytest").status == 0
    path = team.folder / "features/standard.feature"
    path.write_text(path.read_text().replace("3 more", "2 more"))
    done = team("features", f"--kubeconfig={kubeconfig}", "--no-html", "--timeout=1", module="pytest")
    assert done.status == 1
    assert "features/standard.feature:6  Then there is room for 2 more pods\n\n  There is room for 3." in done.output


def test_other_suites_are_left_alone(cli):
    cli.write("test_other.py", "def test_other():\n    assert 1 + 1 == 2\n")
    cli.write("unused.feature", feature({"a": FAILING}))
    assert cli(module="pytest").status == 0
    cli.write("conftest.py", (CHECKOUT / "conftest.py").read_text())
    assert cli("test_other.py", module="pytest").status == 0
    assert not (cli.folder / "reports").exists()
