"""Faults, matrix, bisect and prove, on real servers."""

import re

import pytest
from packaging.version import Version
from support.cli import FAILING, PASSING, feature

from quotaspec.cli.bisect import describe

DEADLINE = "features/bugs/older-pod-deadline-refused-again.feature"


@pytest.mark.parametrize(
    ("fault", "file", "cause"),
    [
        ("pod-updates-refused", "pod-update-after-policy", "pod updates may not change"),
        ("quota-admission-off", "cluster-quota-not-enforced", "is the ResourceQuota admission plugin off"),
        ("quota-usage-never-falls", "image-stream-usage-not-released", "Usage did not fall after the deletion"),
        ("limit-ranger-off", "override-below-minimum", "is the LimitRanger admission plugin off"),
        ("events-lost", "deployer-failure-event", "has no events at all"),
    ],
)
def test_a_fault_fails_its_founding_report_at_a_then_step(cli, fault, file, cause):
    arguments = ["--cluster", "local", "--fault", fault, "--timeout", "2", "--jobs", "3", "--no-html"]
    done = cli("run", f"features/bugs/{file}.feature", *arguments)
    failed = [result for result in done.results.values() if result["verdict"] == "failed"]
    assert (done.status, "broken" in done.summary["counts"]) == (1, False)
    assert {result["phase"] for result in failed} == {"then"}
    assert any(cause in result["message"] for result in failed)


def test_matrix_leads_with_what_changes_and_survives_a_release_that_cannot_start(cli):
    done = cli("matrix", DEADLINE, "--kubernetes", "1.34.3,1.20.3,1.33.99", "--jobs", "1", "--no-html")
    assert done.status == 3
    assert re.search(r"From 1.20.3 to 1.34.3:\n +breaks +A pod with no resources", done.output)
    assert done.summary["down"] == ["local 1.33.99"]
    assert "| older-pod-deadline-refused-again | ok | bug |" in (done.out / "matrix.md").read_text()
    assert [result["verdict"] for result in done.summary["scenarios"]] == ["passed", "known-bug"]
    assert "no Kubernetes 1.33.99" in (done.out / "matrix.html").read_text()


def test_bisect_describes_a_bug_that_comes_and_goes():
    seen = {"1.20.1": False, "1.20.3": True, "1.21.0": False, "1.25.3": False, "1.29.4": True}
    lines = describe({Version(release): holds for release, holds in seen.items()}, list(map(Version, seen)))
    assert lines[-1] == "tag: @broken-in:>=1.20,<1.20.3 @broken-in:>=1.21,<1.29"
    assert lines[1] == "  not available in between: 1.20.2"
    assert lines[-2].startswith("  not available in between: 1.26, 1.27, 1.28")


def test_prove_takes_only_a_scenario_that_can_also_pass_or_that_fails_with_its_symptom(cli):
    typo = 'Given a quota "q" of pods=0\nWhen I create a pod "p" with no resources\nThen the request is refused with "exceded qouta"\n'
    symptom = 'But with the bug it fails with "The request was accepted"'
    scenarios = {
        "by a fault": 'Given a quota "q" of pods=0' + FAILING,
        "@broken-in:>=1.17 by the release": FAILING + symptom,
        "@broken-in:>=1.17 a typo": typo,
        "@broken-in:>=1.17 a typo and a symptom": typo + symptom,
        "never passes": FAILING,
        "@needs:cluster-quota elsewhere": PASSING,
        "@needs:cluster-quota @broken-in:>=1.17 a bug elsewhere": FAILING + symptom,
    }
    cli.write("a.feature", feature(scenarios))
    done = cli("prove", "a.feature", "--kubernetes", "1.34.3", "--timeout", "2", "--jobs", "1")
    assert (done.status, done.output.splitlines()[-1]) == (1, "2 proven, 3 unproven, 2 cannot run here")
    assert re.search(r"by a fault\s+by quota-admission-off on 1.34.3", done.output)
    assert re.findall(r"UNPROVEN .*: (.*)", done.output) == ["a typo", "a typo and a symptom", "never passes"]
    assert (done.out / "proofs.md").read_text().count("**nothing found**") == 3
