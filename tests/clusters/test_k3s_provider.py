"""Our k3s provider, through the real testcontainers library, against a stand-in engine. No k3s runs here."""

import base64
import json
import socket
from urllib.parse import urlsplit

import pytest
from support.cli import PASSING, until
from support.engine import ON_LOOPBACK, stand_in_engine
from testcontainers.core.docker_client import DockerClient

from quotaspec.clusters import engine as our_engine
from quotaspec.clusters import engine_network, k3s, k3s_images
from quotaspec.clusters.spec import Spec
from quotaspec.clusters.webhook import Address
from quotaspec.kube import kubeconfig
from quotaspec.kube.api import Api
from quotaspec.model.errors import NoCluster

OVERRIDDEN = """
    Given the project has opted in to the resource override
    When I create a pod "p" with limits memory=512Mi
    Then pod "p" has requests cpu=60m, memory=307Mi and limits cpu=1, memory=512Mi
"""
OUR_ID = "ab" * 32
ON_OUR_LOOPBACK = {"6443": ("127.0.0.1", None)}


def test_the_engine_is_asked_for_one_unprivileged_container_and_an_early_exit_names_the_way_out(cli):
    with stand_in_engine(state="exited", log="level=fatal msg=no cgroups") as engine:
        cli.env |= engine.env
        done = cli.run({"a": PASSING}, "--cluster", "k3s", "--kubernetes", "1.32", "--fault", "limit-ranger-off")
    assert done.status == 3
    assert "k3s exited with 1. Its log ends:\n  level=fatal msg=no cgroups\nTry --cluster local" in done.output
    (created,) = engine.created
    host = created["HostConfig"]
    assert created["Image"] == "rancher/k3s:v1.32.3-k3s1"
    assert {"--disable-agent", "--kube-apiserver-arg=disable-admission-plugins=LimitRanger"} <= {*created["Cmd"]}
    assert [key for key in ("Privileged", "Binds", "CapAdd") if host.get(key)] == []
    assert host["PortBindings"] == {"6443/tcp": [{"HostIp": "127.0.0.1", "HostPort": ""}]}
    assert engine.calls.index("PUT /containers/c1/archive") < engine.calls.index("POST /containers/c1/start")
    assert (engine.containers, engine.volumes) == ({}, set())


@pytest.mark.parametrize(
    ("behaviour", "why"),
    [
        ({"state": "exited", "log": "starting\nno cgroups"}, "k3s exited with 1. Its log ends: no cgroups"),
        ({"refusal": "no space left"}, "the engine could not run k3s: no space left"),
        ({"has_image": False}, "rancher/k3s:v1.34.3-k3s1 cannot be pulled: no such image"),
    ],
)
def test_when_k3s_fails_auto_says_why_and_goes_on_with_a_local_cluster(cli, behaviour, why):
    with stand_in_engine(**behaviour) as engine:
        cli.env |= engine.env
        done = cli.run({"a": PASSING})
    assert (done.status, f"local cluster ({why})" in done.output) == (0, True)
    assert (engine.containers, engine.volumes) == ({}, set())


def test_latest_asks_for_the_newest_image(cli):
    with stand_in_engine(has_image=False) as engine:
        cli.env |= engine.env
        done = cli.run({"a": PASSING}, "--cluster", "k3s", "--kubernetes", "latest")
    assert (done.status, f"k3s:v{k3s_images.NEWEST}-k3s1 cannot be pulled" in done.output) == (3, True)


def test_with_no_engine_k3s_exits_3_and_names_the_way_out(cli):
    cli.env["DOCKER_HOST"] = f"unix://{cli.folder}/none"
    done = cli.run({"a": PASSING}, "--cluster", "k3s")
    assert (done.status, "no Docker engine answers.\nTry --cluster local" in done.output) == (3, True)


def test_an_engine_that_hangs_is_told_from_none(monkeypatch):
    monkeypatch.setattr(our_engine, "ANSWER_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(NoCluster, match="the Docker engine was silent"):
            our_engine.provide_image("1.34")


def test_auto_takes_the_engines_cluster_sets_it_up_and_removes_it(cli, own_keeper):
    """The stand-in, as Podman, hands out a real local control plane, stripped of what the provider must add."""
    own_keeper.handle()
    api = Api(own_keeper.folder / "kubeconfig")
    definition = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.quotaspec.example.com"
    for path in ("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/quotaspec", definition):
        api.request("DELETE", path).require()
    until(lambda: api.request("GET", definition).status == 404)
    config = json.loads((own_keeper.folder / "kubeconfig").read_text())
    authority = base64.b64encode((own_keeper.folder / "ca.pem").read_bytes()).decode()
    config["clusters"][0]["cluster"] = {"server": "https://127.0.0.1:6443", "certificate-authority-data": authority}
    with stand_in_engine(kubeconfig=json.dumps(config), port=urlsplit(api.server).port, podman=True) as engine:
        cli.env |= engine.env
        done = cli.run({"@needs:custom-kind a": PASSING, "b": OVERRIDDEN})
    assert "k3s cluster (a Docker engine answers)" in done.output
    assert done.verdicts == {"a": "passed", "b": "passed"}
    assert (engine.containers, engine.volumes) == ({}, set())


def test_a_k3s_that_runs_out_of_reach_is_reported_as_that(monkeypatch, tmp_path):
    monkeypatch.setattr(k3s, "REACH_SECONDS", 0)
    config = json.dumps(kubeconfig.single_context({}, {"token": "t"}))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with stand_in_engine(kubeconfig=config, port=deaf.getsockname()[1]) as engine:
            monkeypatch.setenv("DOCKER_HOST", engine.env["DOCKER_HOST"])
            with pytest.raises(NoCluster, match=r"cannot be reached at 127.0.0.1:.*refused.*HOST_OVERRIDE"):
                k3s.K3sServer(Spec("k3s", "1.34"), tmp_path).start()


@pytest.mark.parametrize(
    ("release", "settings"), [("1.21.2", ["A=true,B=true"]), ("1.34", ["A=true", "B=true"])], ids=["old", "new"]
)
def test_two_gates_are_passed_in_the_way_that_the_release_keeps_both(release, settings):
    flags = k3s.command(Spec("k3s", release, gates=["A", "B"]))
    for part in ("kube-apiserver", "kube-controller-manager"):
        prefix = f"--{part}-arg=feature-gates="
        assert [flag.removeprefix(prefix) for flag in flags if flag.startswith(prefix)] == settings


@pytest.fixture
def route_from_a_container(monkeypatch, tmp_path):
    """The route that is chosen by a process whose mounts show it to be in the container OUR_ID."""
    (tmp_path / "mounts").write_text(f"9 8 254:0 /docker/containers/{OUR_ID}/hostname /etc/hostname rw - ext4 /dev/a\n")
    monkeypatch.setattr(engine_network, "_MOUNTS", tmp_path / "mounts")

    def route(engine):
        monkeypatch.setenv("DOCKER_HOST", engine.env["DOCKER_HOST"])
        return engine_network.Route(DockerClient(), 6443)

    return route


@pytest.mark.parametrize(
    ("ours", "network", "ports"),
    [
        ({"mode": "job-7"}, "job-7", {}),
        ({"mode": "container:pod"}, "pod-network", {}),
        ({"mode": "host", "networks": {"host": {"IPAddress": ""}}}, "bridge", ON_OUR_LOOPBACK),
        (None, "bridge", ON_OUR_LOOPBACK),
    ],
    ids=["own network", "another container's network", "host network", "another engine's container"],
)
def test_from_a_container_k3s_joins_our_network_and_publishes_no_port(route_from_a_container, ours, network, ports):
    with stand_in_engine() as engine:
        engine.add("pod", mode="pod-network")
        if ours:
            engine.add(OUR_ID, **ours)
        route = route_from_a_container(engine)
    assert (route.network, route.port_bindings()) == (network, ports)


@pytest.mark.parametrize(
    ("podman", "attachment", "called_as"),
    [
        (False, ON_LOOPBACK, "127.0.0.1"),
        (False, {"IPAddress": "127.0.0.1", "Gateway": "127.9.9.9"}, "host.docker.internal"),
        (True, {"IPAddress": "", "Gateway": ""}, "host.containers.internal"),
    ],
    ids=["the bridge is ours", "the bridge is a virtual machine's", "Podman's machine"],
)
def test_where_the_webhook_is_tried_first(route_from_a_container, podman, attachment, called_as):
    with stand_in_engine(podman=podman) as engine:
        engine.add("k3s", networks={"any": attachment})
        route = route_from_a_container(engine)
        first = route.back_to_us(DockerClient().client.containers.get("k3s"))[0]
    assert first == Address("127.0.0.1", called_as)
