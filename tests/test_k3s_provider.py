"""Our k3s provider, through the real testcontainers library, against a stand-in engine. No k3s runs here."""

import base64
import json
from urllib.parse import urlsplit

import pytest
from support.cli import PASSING, until
from support.engine import stand_in_engine

from quotaspec.clusters.k3s import image
from quotaspec.model.errors import NoCluster

OVERRIDDEN = """
    Given the project has opted in to the resource override
    When I create a pod "p" with limits memory=512Mi
    Then pod "p" has requests cpu=60m, memory=307Mi and limits cpu=1, memory=512Mi
"""


def test_tags_are_pinned():
    assert [image("1.34"), image("1.31.9")] == ["rancher/k3s:v1.34.3-k3s1", "rancher/k3s:v1.31.9-k3s1"]
    with pytest.raises(NoCluster, match="name the patch release"):
        image("1.99")


def test_what_the_engine_is_asked_for_and_an_early_exit(cli):
    with stand_in_engine(state="exited", log="level=fatal msg=no cgroups") as engine:
        cli.env |= engine.env
        done = cli.run({"a": PASSING}, "--cluster", "k3s", "--kubernetes", "1.32", "--fault", "limit-ranger-off")
    assert (done.status, "k3s exited with 1" in done.output, "no cgroups" in done.output) == (3, True, True)
    host = engine.created["HostConfig"]
    assert engine.created["Image"] == "rancher/k3s:v1.32.3-k3s1"
    assert {"server", "--disable=traefik", "--kube-apiserver-arg=disable-admission-plugins=LimitRanger"} <= {
        *engine.created["Cmd"]
    }
    assert (host["Privileged"], host.get("Binds") or None) == (True, None)
    assert {binding["HostIp"] for bindings in (host.get("PortBindings") or {}).values() for binding in bindings} <= {
        "127.0.0.1"
    }
    assert engine.calls[-1] == "DELETE /containers/c1"


@pytest.mark.parametrize(
    ("inside", "ports"), [(False, {"6443/tcp": [{"HostIp": "127.0.0.1", "HostPort": ""}]}), (True, None)]
)
def test_the_port_is_published_on_loopback_or_from_a_container_not_at_all(monkeypatch, tmp_path, inside, ports):
    from testcontainers.core.config import testcontainers_config

    from quotaspec.clusters import k3s
    from quotaspec.clusters.spec import Spec

    with stand_in_engine(state="exited") as engine:
        monkeypatch.setenv("DOCKER_HOST", engine.env["DOCKER_HOST"])
        monkeypatch.setattr(testcontainers_config, "ryuk_disabled", True)
        monkeypatch.setattr(testcontainers_config, "tc_host_override", "localhost")
        monkeypatch.setattr("testcontainers.core.utils.inside_container", lambda: inside)
        server = k3s.K3sServer(Spec("k3s", "1.34", gates=["A", "B"], limited=["pods"]), tmp_path)
        with pytest.raises(NoCluster, match="k3s exited"):
            server.start()
        server.stop()
    assert (engine.created["HostConfig"].get("PortBindings") or None) == ports
    assert {"--kube-apiserver-arg=feature-gates=A=true", "--kube-controller-manager-arg=feature-gates=B=true"} <= {
        *engine.created["Cmd"]
    }
    assert engine.calls.index("PUT /containers/c1/archive") < engine.calls.index("POST /containers/c1/start")


def test_auto_takes_the_engines_cluster_sets_it_up_and_removes_it(cli, own_keeper):
    """The stand-in hands out the address of a real local control plane, stripped of what the provider must add."""
    from quotaspec.kube.api import Api

    own_keeper.handle()
    api = Api(own_keeper.folder / "kubeconfig")
    definition = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.quotaspec.example.com"
    for path in ("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/quotaspec", definition):
        api.request("DELETE", path).require()
    until(lambda: api.request("GET", definition).status == 404)
    config = json.loads((own_keeper.folder / "kubeconfig").read_text())
    authority = base64.b64encode((own_keeper.folder / "ca.pem").read_bytes()).decode()
    config["clusters"][0]["cluster"] = {"server": "https://127.0.0.1:6443", "certificate-authority-data": authority}
    with stand_in_engine(kubeconfig=json.dumps(config), port=urlsplit(api.server).port) as engine:
        cli.env |= engine.env | {"TESTCONTAINERS_CONNECTION_MODE": "docker_host"}
        done = cli.run({"@needs:custom-kind a": PASSING, "b": OVERRIDDEN})
    assert "k3s cluster (a Docker engine answers)" in done.output
    assert done.verdicts == {"a": "passed", "b": "passed"}
    assert engine.calls[-1] == "DELETE /containers/c1"


def test_without_the_image_auto_says_why_it_is_local_and_k3s_exits_3(cli):
    with stand_in_engine(has_image=False) as engine:
        cli.env |= engine.env
        assert "local cluster (rancher/k3s:v1.34.3-k3s1 cannot be pulled" in cli.run({"a": PASSING}).output
        assert cli.run({"a": PASSING}, "--cluster", "k3s").status == 3
