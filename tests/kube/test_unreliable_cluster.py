"""A real API server behind a proxy that spoils requests: verdicts stay right, and no write is sent twice."""

import collections
import json
import re

import pytest
from support.cli import LINGERING, PASSING, feature, until
from support.proxy import spoiling_proxy, status

from quotaspec.kube.api import Api

CYCLE = """
    Given a quota "q" of secrets=1
    When I create a secret "one"
    Then quota "q" has used secrets=1
    When I create a secret "two"
    Then the request is refused with "exceeded quota"
    When I delete secret "one"
    Then quota "q" has used secrets=0
"""
WRONG = CYCLE.replace("secrets=0", "secrets=5")


@pytest.fixture
def behind(cli, shared_keeper, kubeconfig):
    def run(spoil, scenarios, *arguments):
        with spoiling_proxy(shared_keeper.folder / "kubeconfig", cli.folder / "proxied", spoil) as proxy:
            done = cli.run(scenarios, "--kubeconfig", "proxied", "--timeout", "3", *arguments)
        done.writes = collections.Counter(
            each for each in proxy.forwarded if re.search(r"/secrets(/one.*)?$", each[1]) and each[0] != "GET"
        )
        return done

    return run


def test_throttling_conflicts_expired_watches_and_dropped_reads_change_no_verdict(behind):
    seen, spoilt = collections.Counter(), set()

    def spoil(method, path, body):
        request = (method, re.sub(r"resourceVersion=\d+", "", path), body)
        seen[request] += 1
        faults = {"429": status(429, "TooManyRequests", "slow down")}
        if "watch=true" in path:
            faults |= {"410": status(410, "Expired", "too old"), "cut": "drop after"}
        elif method == "GET":
            faults |= {"drop": "drop before", "503": status(503, "ServiceUnavailable", "etcd is busy")}
        elif path.endswith("/secrets"):
            faults |= {"409": status(409, "Conflict", "the object has been modified", kind="resourcequotas")}
        if path == "/version" or seen[request] > len(faults):
            return None
        name = list(faults)[seen[request] - 1]
        spoilt.add(name)
        return faults[name]

    done = behind(spoil, {"right": CYCLE, "wrong": WRONG})
    assert done.verdicts == {"right": "passed", "wrong": "failed"}
    assert spoilt == {"429", "410", "cut", "drop", "503", "409"}
    assert set(done.writes.values()) == {1}


def test_a_client_certificate_is_presented_in_the_named_context(cli, shared_keeper, kubeconfig):
    path = cli.folder / "config"
    with spoiling_proxy(shared_keeper.folder / "kubeconfig", path, lambda *request: None, client_certificate=True):
        path.write_text(json.dumps({**json.loads(path.read_text()), "current-context": "another"}))
        assert cli.run({"a": CYCLE}, "--kubeconfig", path, "--context", "quotaspec").verdicts == {"a": "passed"}


def test_a_stalled_watch_does_not_fail_a_scenario(behind):
    done = behind(
        lambda method, path, body: (
            "stall" if "watch=true" in path and "/namespaces/" in path and "canary" not in path else None
        ),
        {"a": CYCLE},
    )
    assert done.verdicts == {"a": "passed"}


@pytest.mark.parametrize(
    "fault",
    ["drop after", status(500, "InternalError", "exceeded quota"), status(401, "Unauthorized", "exceeded quota")],
)
def test_a_write_without_a_clear_answer_is_broken_and_not_repeated(behind, fault):
    asked = []

    def spoil(method, path, body):
        return (asked.append(path) or fault) if '"two"' in body else None

    done = behind(spoil, {"@broken-in:>=1.17 a": CYCLE, "b": PASSING})
    assert (done.status, done.verdicts, len(asked)) == (1, {"a": "broken", "b": "passed"}, 1)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_lost_cluster_stops_the_run_and_keeps_the_results(cli, own_keeper, jobs):
    kubeconfig = cli.write("lost", (own_keeper.handle() and own_keeper.folder / "kubeconfig").read_text())
    api = Api(kubeconfig)
    cli.write("a.feature", feature({"first": PASSING} | {f"@broken-in:>=1.17 later {n}": LINGERING for n in range(20)}))
    run = cli.start("run", "a.feature", "--kubeconfig", kubeconfig, "--no-html", "--jobs", jobs)
    query = {"fieldSelector": "metadata.name=lingering"}
    until(lambda: len(api.get("/api/v1/resourcequotas", query)["items"]) == int(jobs))
    own_keeper.stop()
    done = cli.finish(run)
    assert (done.status, sorted(done.verdicts.values())) == (1, ["broken"] * int(jobs) + ["passed"])
    assert "quotaspec sweep" in done.output
