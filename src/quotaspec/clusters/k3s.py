"""k3s in an unprivileged container, through testcontainers."""

import json
import socket
from pathlib import Path
from typing import Any

import yaml
from docker.errors import APIError, NotFound
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from testcontainers.community.k3s import K3SContainer
from testcontainers.core.config import testcontainers_config
from testcontainers.core.container import DockerContainer

from quotaspec.clusters import engine, k3s_images
from quotaspec.clusters.engine_network import Route
from quotaspec.clusters.server import Server, exited, log_tail
from quotaspec.clusters.spec import Handle, Spec
from quotaspec.kube import kubeconfig
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import NoCluster
from quotaspec.model.fields import Json, dig
from quotaspec.model.results import Provider

ADMISSION_CONFIG = "/etc/quotaspec-admission.json"
REACH_SECONDS = 8.0  # a virtual machine takes a moment to forward a new port
_EXIT_SHOWS_SECONDS = 5
_ADD_ONS = ("coredns", "servicelb", "traefik", "local-storage", "metrics-server")
_WITH_TUNNELS = [SpecifierSet(each) for each in ("~=1.22.10", "~=1.23.7", ">=1.24.1")]


def command(spec: Spec) -> list[str]:
    """A control plane alone, like a local cluster. It is the node that would need privileges."""
    release = k3s_images.in_full(spec.release)
    without = "no-deploy" if release < Version("1.18") else "disable"
    flags = [f"{without}={name}" for name in _ADD_ONS]
    flags += ["disable-agent", "disable-scheduler", "disable-cloud-controller"]
    flags += ["disable-network-policy", "flannel-backend=none"]
    if any(release in releases for releases in _WITH_TUNNELS):
        flags.append("egress-selector-mode=disabled")  # with no node to tunnel through, webhooks are called directly
    flags += [f"kube-apiserver-arg={flag}" for flag in spec.api_server_flags(ADMISSION_CONFIG)]
    # The allocator would keep the other controllers waiting for 10 s, for a node.
    controller_flags = [*spec.controller_flags(), "allocate-node-cidrs=false"]
    flags += [f"kube-controller-manager-arg={flag}" for flag in controller_flags]
    return ["server", *(f"--{flag}" for flag in flags)]


class _Container(K3SContainer):  # type: ignore[misc]
    """The library's k3s container, without its privileges, open ports, mount of the host's cgroups and log wait."""

    def __init__(self, spec: Spec, folder: Path) -> None:
        # K3SContainer's own constructor asks for the container's address, which fails inside another container.
        DockerContainer.__init__(self, k3s_images.image(spec.release), docker_client_kw={"timeout": 30})
        self.route = Route(self.get_docker_client(), self.KUBE_SECURE_PORT)
        self.ports = self.route.port_bindings()
        self.with_command(command(spec))
        self.with_kwargs(network=self.route.network, labels=engine.claim(folder))
        self.with_envs(NO_PROXY="*", no_proxy="*")  # engines hand on the user's proxy, which cannot reach our webhook
        self.with_tmpfs_mount("/var/lib/rancher/k3s")  # the database and the keys need never reach a disk
        self.with_copy_into_container(json.dumps(spec.admission_config()).encode(), ADMISSION_CONFIG)

    def _connect(self) -> None:
        """K3sServer waits for the API, and notices if the container exits."""


class K3sServer(Server):
    _container: _Container

    def start(self) -> Handle:
        testcontainers_config.ryuk_disabled = True  # the keeper does its job, with no second image, port or socket
        try:
            self._container = _Container(self.spec, self.folder)
            self._container.start()
            self._write_kubeconfig(self.await_ready("k3s", self._its_kubeconfig))
            api = self.await_api()
            self.define_gadgets(api)
            no_webhook = self.install_webhook(api, self._container.route.back_to_us(self._running))
            self.await_controllers(api)
        except engine.ENGINE_ERRORS as error:
            raise NoCluster(f"the engine could not run k3s: {engine.explain(error)}") from None
        return Handle(Provider.K3S, str(self.kubeconfig), no_webhook=no_webhook)

    def stop(self) -> None:
        # By its label, since a signal may have come before the engine told us the container's id.
        engine.remove_container_of(self.folder)

    def check_alive(self) -> None:
        running = self._running
        running.reload()
        if running.status in ("exited", "dead"):
            raise exited("k3s", running.attrs["State"]["ExitCode"], self.log())

    def log(self) -> str:
        return log_tail(self._running.logs(tail=1000).decode(errors="replace"))

    @property
    def _running(self) -> Any:
        return self._container.get_wrapped_container()

    def _its_kubeconfig(self) -> Json | None:
        # Copied, and not read by a command: Podman keeps two processes for five minutes after each of those.
        copy = self.folder / "k3s.yaml"
        try:
            self._container.copy_from_container("/etc/rancher/k3s/k3s.yaml", copy)
        except NotFound:
            return None
        except APIError:
            # Podman fails so if k3s has just exited, before it shows that. Then the log has the real cause.
            for _ in attempts(_EXIT_SHOWS_SECONDS):
                self.check_alive()
            raise
        config: Any = yaml.safe_load(copy.read_bytes())
        return config if dig(config, "users") else None

    def _write_kubeconfig(self, config: Json) -> None:
        self.check_alive()  # a container that has exited has no address
        host, port = self._container.route.to_container(self._running)
        self._require_reachable(host, port)
        # k3s's certificate always names localhost, whichever address leads to it.
        address = {"server": f"https://{host}:{port}", "tls-server-name": "localhost"}
        kubeconfig.write(self.kubeconfig, config["clusters"][0]["cluster"] | address, config["users"][0]["user"])

    def _require_reachable(self, host: str, port: int) -> None:
        """k3s listens before it writes its kubeconfig, so from here on silence is the network's fault."""
        for _ in attempts(REACH_SECONDS):
            self.check_alive()
            try:
                return socket.create_connection((host, port), timeout=2).close()
            except OSError as error:
                cause = error
        raise NoCluster(
            f"k3s runs, but cannot be reached at {host}:{port} ({cause}). "
            "Set TESTCONTAINERS_HOST_OVERRIDE to the address of the engine's machine."
        )
