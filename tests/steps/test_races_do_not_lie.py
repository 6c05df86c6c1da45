"""Bursts and watches on a real API server, behind a proxy that spoils chosen requests."""

import collections
import json

import pytest
from support.proxy import spoiling_proxy, status

CONFLICT = status(409, "Conflict", 'Operation cannot be fulfilled on resourcequotas "q"', kind="resourcequotas")
SPOILT_WATCHES = {"services": status(410, "Expired", "too old"), "persistentvolumeclaims": "stall", "pods": "stall"}


def burst(name, check):
    manifest = f"{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}"
    return f'When 2 clients create 4 copies at once of:\n"""\n{manifest}\n"""\nThen {check}'


def watched(key, step):
    return f'Given a quota "q" of {key}=5\nAnd I watch quota "q"\nAnd {step}\nThen quota "q" was never exceeded'


# The steps, the verdict, and a part of the message.
CASES = {
    "conflict counted": (burst("clash-a", "1 of the requests are in conflict"), "passed", ""),
    "conflict unchecked": (burst("clash-b", "3 of the requests are accepted"), "failed", 'are in conflict" looked'),
    "conflict is no refusal": (burst("clash-c", "1 of the requests are refused"), "failed", "0 refused, 1 in conflict"),
    "server error": (burst("crash", "at most 3 of the requests are accepted"), "broken", "got 500"),
    "expired watch": (watched("services", 'a secret "s"'), "broken", "it got 410"),
    "stalled watch": (watched("pods", 'a pod "p" with no resources'), "broken", "did not catch up"),
    "stalled watch of nothing": (watched("persistentvolumeclaims", 'a secret "s"'), "broken", "did not catch up"),
    "sound watch of nothing": (watched("count/podtemplates", 'a secret "s"'), "passed", ""),
}


@pytest.fixture(scope="module")
def run(module_cli, shared_keeper, kubeconfig):
    sent = collections.Counter()

    def spoil(method, path, body):
        if "allowWatchBookmarks" in path:
            return SPOILT_WATCHES.get(path.partition("?")[0].rpartition("/")[2])
        name = json.loads(body)["metadata"]["name"] if method == "POST" and "/configmaps" in path else ""
        sent[name] += 1
        if name.startswith("clash") and name.endswith("-2") and sent[name] == 1:
            return CONFLICT
        return status(500, "InternalError", "etcd is away") if name == "crash-2" else None

    scenarios = {name: case[0] for name, case in CASES.items()}
    with spoiling_proxy(shared_keeper.folder / "kubeconfig", module_cli.folder / "proxied", spoil):
        return module_cli.run(scenarios, "--kubeconfig", "proxied", "--timeout", "3").results, sent


@pytest.mark.parametrize("name", CASES)
def test_verdict(run, name):
    result, (_, verdict, words) = run[0][name], CASES[name]
    assert result["verdict"] == verdict, result["message"]
    assert words in result["message"]


def test_no_request_of_a_burst_is_sent_twice(run):
    counts = [count for name, count in run[1].items() if name.startswith(("clash", "crash"))]
    assert counts == [1] * 16
