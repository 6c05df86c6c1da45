"""[tool.quotaspec]: its layers, its mistakes, and what an acceptance does not cover."""

from dataclasses import replace
from pathlib import Path

import pytest

from quotaspec.inputs.options import Options
from quotaspec.inputs.settings import read_settings
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Exit, Provider, Result, Summary, Verdict

TOP, PROD = "[tool.quotaspec]\n", '[tool.quotaspec.clusters.prod]\nkubeconfig = "k"\n'
ACCEPT = '[[tool.quotaspec.clusters.prod.accept]]\nreason = "OPS-1"\n'
FAILURE = Result(
    **{"file": "a.feature", "line": 1, "scenario": "Row [1]", "tags": ["bug:x-1", "tiers"], "name": "prod"},
    **{"cluster": Provider.EXISTING, "kubernetes": "1.34.3", "fault": None, "verdict": Verdict.FAILED},
    **{"step": "", "step_line": 1, "phase": "then", "message": "used: pods=10", "seconds": 0, "rerun": ""},
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "pyproject.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_settings(tmp_path)

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOP + "# job = 1\njob = 2", ':3: there is no setting "job": do you mean "jobs"?'),
        (TOP + 'tags = "a"\n' + PROD + 'tags = "a and"', ':5: "a and" is not a tag expression'),
        (PROD + '[tool.quotaspec.clusters.lab]\nkube_config = "k"', ':4: there is no setting "kube_config": do you mean "kubeconfig"?'),
        (TOP + "kubernetes = 1.30", ":2: kubernetes must be text, in quotes"),
        (TOP + 'slow = "false"', ":2: slow must be true or false"),
        (TOP + "jobs = 0", ':2: "0" is not a whole number above 0'),
        (TOP + 'fail-on = ["skiped"]', ':2: fail-on cannot be "skiped": do you mean "skipped"?'),
        (TOP + 'paths = ["absent"]', ":2: there is no file or folder absent"),
        (TOP + "allow-disruption = true", ":2: allow-disruption is for an existing cluster"),
        (TOP + 'fault = "events-lost"', ":2: fault belongs in [tool.quotaspec.clusters.NAME]"),
        (PROD + 'out = "x"', ":3: out belongs in [tool.quotaspec]"),
        (PROD + 'kubernetes = "1.34"', ":2: --kubernetes is for throwaway clusters"),
        ("[tool.quotaspec.clusters.all]", ':1: "all" is taken'),
        ('[tool.quotaspec.clusters."../x"]', ':1: "../x" cannot name a cluster'),
        (PROD + ACCEPT + 'verdict = "skipped"\n' + ACCEPT + 'verdict = "passed"', ':8: there is no verdict "passed" to accept'),
        (PROD + ACCEPT + 'verdict = "failed"\nscenario = "*"\nmessage = "x"', "needs a scenario, a file or a tag"),
        (PROD + ACCEPT + 'verdict = "failed"\nscenario = "a"\nmessage = "*"', "needs a message"),
        (PROD + ACCEPT + 'verdict = "skipped"\nnamespace = "a"', ":6: namespace says nothing about a scenario"),
        (TOP.encode("utf-16"), "is not UTF-8"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_with_its_line(read, text, message):
    with pytest.raises(BadInput) as raised:
        read(text)
    assert message in str(raised.value)


def test_the_command_line_wins_over_the_cluster_and_that_over_the_top(read, tmp_path):
    top = 'jobs = 2\ntimeout = 5\ntags = "a"\nkubernetes = "1.32"\nfail-on = ["fixed"]\n'
    settings = read(f"\ufeff{TOP}{top}{PROD}timeout = 7\njobs = 3".replace("\n", "\r\n"))
    assert settings.complete(Options(on="prod", jobs=4, fail_on=["skipped"])) == Options(
        **{"on": "prod", "cluster_name": "prod", "kubeconfig": tmp_path / "k"},
        **{"jobs": 4, "timeout": 7, "tags": "a", "fail_on": ["fixed", "skipped"]},
    )
    assert settings.cluster_only(Options(on="prod")) == Options(
        on="prod", cluster_name="prod", kubeconfig=tmp_path / "k"
    )
    with pytest.raises(BadInput, match='no cluster "prd": do you mean "prod"'):
        settings.names("prd")
    with pytest.raises(BadInput, match="refused together with --kubeconfig"):
        settings.complete(Options(on="prod", kubeconfig=Path("other")))


@pytest.mark.parametrize("asked", [Options(kubeconfig=Path("other")), Options(cluster="local"), Options(on="prod")])
def test_what_is_allowed_on_one_cluster_does_not_reach_another(read, asked):
    settings = read(TOP + 'kubeconfig = "lab"\ncontext = "c"\nallow-disruption = true\ncluster-name = "lab"\n' + PROD)
    options = settings.complete(asked)
    assert settings.complete(Options()).allow_disruption
    assert (options.allow_disruption, options.context, options.cluster_name) == (False, None, asked.on)


def test_settings_above_the_repository_are_not_ours(read, tmp_path):
    read(TOP + "jobs = 3")
    for folder in ("package", "repository/.git"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "package/pyproject.toml").write_text("[project]")
    assert [read_settings(tmp_path / each).top.options.jobs for each in ("package", "repository")] == [3, None]


@pytest.mark.parametrize(
    "other",
    [
        {"name": "staging"},
        {"scenario": "Row 1"},
        {"verdict": Verdict.BROKEN},
        {"message": "used: pods=100"},
        {"tags": []},
    ],
)
def test_an_accepted_failure_is_one_scenario_failing_in_one_way_on_one_cluster(read, other):
    settings = read(PROD + ACCEPT + 'verdict = "failed"\nscenario = "Row [1]"\ntag = "bug:*"\nmessage = "pods=10"')
    assert (settings.accepting(FAILURE).accepted, settings.accepting(FAILURE).wrong) == ("Accepted: OPS-1", False)
    assert settings.accepting(replace(FAILURE, **other)).wrong


def test_accepting_is_no_way_to_a_green_run_that_checked_nothing():
    accepted = [replace(FAILURE, verdict=verdict, accepted="x") for verdict in (Verdict.BROKEN, Verdict.SKIPPED)]
    passed = replace(FAILURE, verdict=Verdict.PASSED)
    assert Summary(accepted).exit_status() is Exit.BAD_USAGE
    assert Summary([*accepted, passed]).exit_status(["skipped"]) is Exit.WELL
    assert Summary([replace(accepted[1], accepted=""), passed]).exit_status(["skipped"]) is Exit.WRONG
