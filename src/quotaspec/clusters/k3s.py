"""k3s in a container, through testcontainers."""

import json
import socket
import sys
from pathlib import Path
from typing import Any

import yaml
from docker.errors import DockerException, ImageNotFound
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from testcontainers.community.k3s import K3SContainer
from testcontainers.core import utils
from testcontainers.core.config import ConnectionMode, testcontainers_config
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from quotaspec.clusters.server import Server, log_tail
from quotaspec.clusters.spec import Handle, Spec
from quotaspec.kube import kubeconfig
from quotaspec.model.errors import NoCluster
from quotaspec.model.fields import dig

PORT = K3SContainer.KUBE_SECURE_PORT
ADMISSION_CONFIG = "/etc/quotaspec-admission.json"
_ADD_ONS = ("coredns", "servicelb", "traefik", "local-storage", "metrics-server")
_HOST_ALIAS = "host.docker.internal"
_ON_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_WITH_TUNNELS = [SpecifierSet(each) for each in ("~=1.22.10", "~=1.23.7", ">=1.24.1")]
# The patch release that stands for each minor one. Any other can be named in full.
PINNED = {
    **{"1.17": 17, "1.18": 20, "1.19": 16, "1.20": 15, "1.21": 14, "1.22": 17, "1.23": 17, "1.24": 17, "1.25": 16},
    **{"1.26": 15, "1.27": 16, "1.28": 15, "1.29": 4, "1.30": 3, "1.31": 4, "1.32": 3, "1.33": 4, "1.34": 3},
}


def _in_full(release: str) -> Version:
    if release.count(".") == 1 and release not in PINNED:
        raise NoCluster(f"no k3s tag is pinned for {release}: name the patch release too, such as {release}.1")
    return Version(f"{release}.{PINNED[release]}" if release in PINNED else release)


def image(release: str) -> str:
    return f"rancher/k3s:v{_in_full(release)}-k3s1"


def obstacle(release: str) -> str | None:
    """Why k3s cannot be had, if it cannot. Pulls the image when the engine lacks it."""
    try:
        name = testcontainers_config.hub_image_name_prefix + image(release)
        client = DockerClient(timeout=5).client
        client.ping()
    except NoCluster as error:
        return str(error)
    except (DockerException, OSError):
        return "no Docker engine answers"
    try:
        try:
            client.images.get(name)
        except ImageNotFound:
            print(f"Pulling {name}, once.", flush=True)
            client.images.pull(name)
    except (DockerException, OSError) as error:
        return f"{name} cannot be pulled: {error}"
    finally:
        client.close()
    return None


class _Container(K3SContainer):  # type: ignore[misc]
    """The library's k3s container, without its wide-open ports, its mount of the host's cgroups and its log wait."""

    def __init__(self, spec: Spec) -> None:
        # K3SContainer's own constructor asks for the container's address, which fails inside another container.
        DockerContainer.__init__(self, image(spec.release))
        flags = [f"--disable={name}" for name in _ADD_ONS]
        flags += [f"--kube-apiserver-arg={flag}" for flag in spec.api_server_flags(ADMISSION_CONFIG)]
        flags += [f"--kube-controller-manager-arg={flag}" for flag in spec.controller_flags()]
        # Pods need not run. With no node to tunnel through, the API server must call webhooks itself.
        flags += ["--disable-agent", "--disable-cloud-controller"]
        flags += ["--egress-selector-mode=disabled"] * any(_in_full(spec.release) in each for each in _WITH_TUNNELS)
        self.with_command(["server", *flags])
        self.with_kwargs(privileged=True, extra_hosts={_HOST_ALIAS: "host-gateway"})
        self.with_tmpfs_mount("/run").with_tmpfs_mount("/var/run")
        self.with_copy_into_container(json.dumps(spec.admission_config()).encode(), ADMISSION_CONFIG)
        engine = self.get_docker_client()
        self.published = not _beside_us(engine)
        if self.published:
            # An engine on another machine, such as a docker:dind service, could not be reached on its loopback.
            self.ports[str(PORT)] = ("127.0.0.1", None) if engine.host() in _ON_THIS_MACHINE else None

    def _connect(self) -> None:
        """K3sServer waits for the API, and notices if the container exits."""


def _beside_us(engine: DockerClient) -> bool:
    """Whether we run in a container of the same engine, and so reach others by their own addresses."""
    if mode := testcontainers_config.connection_mode_override:
        return mode is not ConnectionMode.docker_host
    return bool(engine.client.api.base_url.startswith("http+docker://localhost") and utils.inside_container())


class K3sServer(Server):
    def __init__(self, spec: Spec, folder: Path) -> None:
        super().__init__(spec, folder)
        self._container: _Container | None = None

    def start(self) -> Handle:
        try:
            self._container = _Container(self.spec)
            self._container.start()
            self.await_ready("k3s", self._write_kubeconfig)
            api = self.await_api()
            self.define_gadgets(api)
            self.install_webhook(api, *self._our_address())
            self.await_controllers(api)
        except (DockerException, OSError) as error:
            raise NoCluster(f"Docker could not run k3s: {error}") from None
        return Handle("k3s", str(self.kubeconfig))

    def stop(self) -> None:
        if self._container:
            self._container.stop()

    def check_alive(self) -> None:
        running = self._running
        running.reload()
        if running.status in ("exited", "dead"):
            raise NoCluster(f"k3s exited with {running.attrs['State']['ExitCode']}. Its log ends:\n{self.log()}")

    def log(self) -> str:
        return log_tail(self._running.logs(tail=400).decode(errors="replace"))

    @property
    def _running(self) -> Any:
        assert self._container
        return self._container.get_wrapped_container()

    def _address(self) -> tuple[str, int]:
        assert self._container
        engine = self._container.get_docker_client()
        if not self._container.published:
            return engine.bridge_ip(self._running.id), PORT
        host = "127.0.0.1" if engine.host() in _ON_THIS_MACHINE else engine.host()
        return host, int(engine.port(self._running.id, PORT))

    def _write_kubeconfig(self) -> bool:
        try:
            status, text = self._running.exec_run(["cat", "/etc/rancher/k3s/k3s.yaml"])
        except DockerException:  # the container has just exited, which the next check reports with its log
            return False
        config: Any = yaml.safe_load(text) if status == 0 else None
        if not dig(config, "users"):
            return False
        host, port = self._address()
        # k3s's certificate always names localhost, whichever address leads to it.
        cluster = {
            **config["clusters"][0]["cluster"],
            "server": f"https://{host}:{port}",
            "tls-server-name": "localhost",
        }
        kubeconfig.write(self.kubeconfig, cluster, config["users"][0]["user"])
        return True

    def _our_address(self) -> tuple[str, str]:
        """Where the webhook listens, and what the container calls that. Never every interface."""
        assert self._container
        engine = self._container.get_docker_client()
        peer = self._address()[0]
        if self._container.published and peer == "127.0.0.1":
            if sys.platform != "linux" or "Desktop" in engine.client.info().get("OperatingSystem", ""):
                return "127.0.0.1", _HOST_ALIAS  # the engine's virtual machine forwards this name to our loopback
            peer = engine.bridge_ip(self._running.id)
        with socket.socket(type=socket.SOCK_DGRAM) as route:
            route.connect((peer, PORT))  # sends nothing; it only chooses the interface
            address: str = route.getsockname()[0]
        return address, address
