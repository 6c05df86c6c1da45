"""The barrier and the settling, against real servers that lag until the test lets go. Each is also taken away."""

import contextlib
import json
import os
import signal
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
from held_watches import HeldWatches
from support.cli import until
from support.proxy import spoiling_proxy, status

from quotaspec.kube.api import Api

pytestmark = pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="finds the cluster's servers in /proc")


def server_of(keeper, program):
    """The process number and the command of one of this cluster's servers."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").resolve() == keeper.folder.resolve():
                command = (process / "cmdline").read_text().split("\0")[:-1]
                if command and Path(command[0]).name == program:
                    return int(process.name), command
    raise AssertionError(f"the cluster has no {program}")


@pytest.fixture(scope="module")
def cluster(module_keeper):
    module_keeper.handle()
    return module_keeper


@pytest.fixture(scope="module")
def lagging_server(cluster, tmp_path_factory):
    """A second API server on the cluster's etcd, whose admission hears of no policy until the test lets go."""
    program, *flags = server_of(cluster, "kube-apiserver")[1]
    etcd_port = int(next(flag for flag in flags if flag.startswith("--etcd-servers=")).rpartition(":")[2])
    tls = ssl.create_default_context(cafile=cluster.folder / "ca.pem")
    tls.load_cert_chain(cluster.folder / "cert.pem", cluster.folder / "key.pem")
    tls.set_alpn_protocols(["h2"])
    watches = HeldWatches(etcd_port, tls, ["resourcequotas", "limitranges"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = [flag for flag in flags if not flag.startswith(("--etcd-", "--secure-port="))]
    flags += [f"--etcd-servers=http://127.0.0.1:{watches.port}", f"--secure-port={port}", "--watch-cache=false"]
    config = json.loads((cluster.folder / "kubeconfig").read_text())
    config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{port}"
    kubeconfig = tmp_path_factory.mktemp("lagging") / "direct"
    kubeconfig.write_text(json.dumps(config))
    with contextlib.closing(watches), subprocess.Popen([program, *flags], cwd=cluster.folder, env={}) as server:
        try:
            api = Api(kubeconfig)
            until(lambda: api.ping("/readyz")[0] == 200, 180)
            yield kubeconfig, watches
        finally:
            server.kill()


@pytest.fixture
def lagging_kubeconfig(lagging_server, tmp_path):
    """Admission catches up only for a client that keeps asking it: at the sixth dry run with no write between."""
    direct, watches = lagging_server
    dry_runs = 0

    def spoil(method, path, body):
        nonlocal dry_runs
        if method != "GET":
            dry_runs = dry_runs + 1 if "dryRun" in path else 0
            if dry_runs >= 6:
                watches.let_go()
        # The client's own watches would lag too. Without them it lists, and so is always ahead of admission.
        if "watch=true" in path and ("/resourcequotas" in path or "/limitranges" in path):
            return status(410, "Expired", "too old resource version")
        return None

    with spoiling_proxy(direct, tmp_path / "lagging", spoil):
        yield tmp_path / "lagging"


# The first object leaves admission with the knowledge that there is no policy. The tag makes the scenarios take turns.
NEW_POLICIES = {
    "@needs:disruption a quota": """
        Given a pod "first" with no resources
        And a quota "q" of pods=1
        When I create a pod "second" with no resources
        Then the request is refused with "exceeded quota: q"
    """,
    "@needs:disruption a limit range": """
        Given a claim "first" of 1Gi
        And a limit range "lr" with:
          | type                  | resource | max |
          | PersistentVolumeClaim | storage  | 1Gi |
        When I create a claim "second" of 2Gi
        Then the request is refused with "maximum storage usage per PersistentVolumeClaim is 1Gi"
    """,
}
NO_BARRIER = """
from quotaspec.policy.barrier import Barrier
Barrier.enforces = lambda self, probe: True
"""


def run_new_policies(cli, kubeconfig):
    """With two workers, each passes its barrier for the first time."""
    return cli.run(NEW_POLICIES, "--kubeconfig", kubeconfig, "--allow-disruption", "--jobs", "2")


def test_a_step_waits_for_an_admission_cache_that_lags(cli, lagging_kubeconfig):
    assert run_new_policies(cli, lagging_kubeconfig).verdicts == {"a quota": "passed", "a limit range": "passed"}


def test_without_the_barrier_that_cache_admits_what_it_should_refuse(cli, lagging_kubeconfig):
    cli.write("conftest.py", NO_BARRIER)
    results = run_new_policies(cli, lagging_kubeconfig).results.values()
    assert [(each["verdict"], "The request was accepted" in each["message"]) for each in results] == [
        ("failed", True)
    ] * 2


STOPPING = """
import os, signal
from quotaspec.steps.sentences import when

@when("the controllers stop")
def stop(project):
    project.await_workloads()
    os.kill({pid}, signal.SIGSTOP)
    yield
    os.kill({pid}, signal.SIGCONT)
"""
NO_SETTLING = """
from quotaspec.policy.settling import Settling
Settling.before_verdict = lambda self, kind, seen: False
"""
POD = 'Given a quota "q" of pods=1\nAnd a pod "p" with no resources'
DEPLOYMENT = 'Given a deployment "w" of 2 pods with no resources'
# What was set up, the last write, and what was true before it.
OLD_STATES = {
    "usage": (POD, 'I delete pod "p"', 'quota "q" has used pods=1'),
    "counted usage": (
        'Given a quota "q" of count/gadgets.quotaspec.example.com=1\nAnd a gadget "g"',
        'I delete gadget "g"',
        'quota "q" has used count/gadgets.quotaspec.example.com=1',
    ),
    "count": (DEPLOYMENT, 'I delete deployment "w"', "the project holds 2 pods"),
    "field": (DEPLOYMENT, 'I scale deployment "w" to 1 pod', 'deployment "w" has:\n"""\nstatus: {replicas: 2}\n"""'),
    "absence": ("", 'I create a stateful set "w" of 1 pod with no resources', 'pod "w-0" does not exist'),
    "field of a workload that is refused": (
        POD + '\nAnd a stateful set "w" of 1 pod with no resources',
        'I scale stateful set "w" to 2 pods',
        'stateful set "w" has:\n"""\nstatus: {observedGeneration: 1}\n"""',
    ),
}


@pytest.fixture
def run_old_states(cli, cluster):
    pid = server_of(cluster, "kube-controller-manager")[0]

    def run(conftest):
        cli.write("conftest.py", STOPPING.format(pid=pid) + conftest)
        scenarios = {
            name: f"{before}\nWhen the controllers stop\nAnd {write}\nThen {old_state}"
            for name, (before, write, old_state) in OLD_STATES.items()
        }
        return cli.run(scenarios, "--kubeconfig", cluster.handle().kubeconfig, "--timeout", "3")

    yield run
    os.kill(pid, signal.SIGCONT)


def test_while_the_controllers_are_stopped_the_state_from_before_the_last_write_does_not_pass(run_old_states):
    endings = {name: (each["verdict"], each["step"]) for name, each in run_old_states("").results.items()}
    assert endings == {name: ("failed", f"Then {case[2].splitlines()[0]}") for name, case in OLD_STATES.items()}


def test_without_the_settling_it_does(run_old_states):
    assert run_old_states(NO_SETTLING).verdicts == dict.fromkeys(OLD_STATES, "passed")
