"""How we and a container reach each other, wherever its engine is."""

import contextlib
import re
import socket
from pathlib import Path
from typing import Any

from docker.errors import NotFound
from testcontainers.core.config import ConnectionMode, testcontainers_config
from testcontainers.core.docker_client import DockerClient

from quotaspec.clusters.webhook import Address
from quotaspec.model.errors import NoCluster
from quotaspec.model.fields import Json, dig

_LOOPBACK = "127.0.0.1"
_MOUNTS = Path("/proc/self/mountinfo")
# Docker and Podman mount a container's /etc/hostname from a folder that is named by its id.
_OWN_ID = re.compile(r"/([0-9a-f]{64})/(?:userdata/)?hostname /etc/hostname ")


class Route:
    """In a container of the same engine we share a network. From anywhere else we need a published port."""

    def __init__(self, engine: DockerClient, port: int) -> None:
        self._engine = engine
        self._port = port
        mode = testcontainers_config.connection_mode_override
        ours = None if mode is ConnectionMode.docker_host else _our_network(engine)
        self.network = ours or "bridge"
        self._published = not ours and mode is not ConnectionMode.bridge_ip
        host: str = engine.host()
        self._engine_host = _LOOPBACK if host in ("localhost", "::1") else host

    def port_bindings(self) -> dict[str, tuple[str, None] | None]:
        if not self._published:
            return {}
        # An engine on another machine, such as a docker:dind service, could not be reached on its loopback.
        return {str(self._port): (_LOOPBACK, None) if self._engine_host == _LOOPBACK else None}

    def to_container(self, container: Any) -> tuple[str, int]:
        if self._published:
            return self._engine_host, int(self._engine.port(container.id, self._port))
        if address := _attachment(container).get("IPAddress"):
            return address, self._port
        raise NoCluster(f'k3s has no address on the network "{self.network}"')

    def back_to_us(self, container: Any) -> list[Address]:
        """Where the container may be able to call us, the likeliest and most private first. Never every interface."""
        attachment = _attachment(container)
        if not self._published:
            return _facing(attachment.get("IPAddress"))
        if self._engine_host != _LOOPBACK:
            return [*_facing(self._engine_host), self._forwarded_loopback()]
        facing = _facing(attachment.get("IPAddress"))
        if facing and facing[0].listen_on == attachment.get("Gateway"):  # the engine's bridge is on this machine
            return [*facing, self._forwarded_loopback()]
        # An engine in a virtual machine forwards a name to our loopback. A rootless one reaches our outer address.
        forwarded = self._forwarded_loopback()
        return [forwarded, *facing, *(Address(each.listen_on, forwarded.called_as) for each in facing)]

    def _forwarded_loopback(self) -> Address:
        parts = self._engine.client.version().get("Components") or []
        podman = any("Podman" in part.get("Name", "") for part in parts)
        return Address(_LOOPBACK, "host.containers.internal" if podman else "host.docker.internal")


def _attachment(container: Any) -> Json:
    """The container's one network. Podman does not call it by the name that it was asked for."""
    networks: dict[str, Json] = dig(container.attrs, "NetworkSettings", "Networks") or {}
    return next(iter(networks.values()), {})


def _facing(peer: str | None) -> list[Address]:
    """Our address on the way to that peer, if there is a way."""
    if peer:
        with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect((peer, 9))  # sends nothing; it only chooses the interface
            address = probe.getsockname()[0]
            return [Address(address, address)]
    return []


def _our_network(engine: DockerClient) -> str | None:
    """The network that we are on, if we run in a container of this engine and not on its host's network."""
    own_id = _OWN_ID.search(_MOUNTS.read_text(errors="replace")) if _MOUNTS.exists() else None
    if not own_id:
        return None
    try:
        ours = engine.client.api.inspect_container(own_id[1])
        mode: str = ours["HostConfig"]["NetworkMode"]
        if mode.startswith("container:"):
            ours = engine.client.api.inspect_container(mode.removeprefix("container:"))
    except NotFound:  # our container is another engine's
        return None
    networks: dict[str, Json] = dig(ours, "NetworkSettings", "Networks") or {}
    return next((name for name, attachment in networks.items() if attachment.get("IPAddress")), None)
