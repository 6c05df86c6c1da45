"""The Docker or Podman engine: whether it answers, the image, and the removal of our containers."""

import contextlib
import os
import socket
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from docker.errors import DockerException, ImageNotFound, NotFound
from testcontainers.core.config import testcontainers_config
from testcontainers.core.docker_client import DockerClient, get_docker_host

from quotaspec.clusters import k3s_images
from quotaspec.clusters.keeper import ENGINE_NOTE, Keeper
from quotaspec.model.errors import NoCluster

ENGINE_ERRORS = (DockerException, OSError)
ANSWER_SECONDS = 10
_REMOVAL_SECONDS = 20
_KEEPER_LABEL = "quotaspec.io/keeper"
_USER_LABEL = "quotaspec.io/user"
_STOPPED = ("created", "exited", "dead")
_SURELY_STARTED_SECONDS = 600


def answers() -> bool:
    with contextlib.suppress(*ENGINE_ERRORS), _connected(ANSWER_SECONDS) as engine:
        return bool(engine.client.ping())
    return False


def provide_image(release: str) -> None:
    """Pull the image if the engine lacks it. Raises NoCluster with why k3s cannot be had."""
    with contextlib.ExitStack() as stack:
        try:
            engine = stack.enter_context(_connected(ANSWER_SECONDS))
            engine.client.ping()
        except ENGINE_ERRORS as error:
            raise NoCluster(_why_no_answer(error)) from None
        with contextlib.suppress(*ENGINE_ERRORS):
            _remove_stopped_strays(engine)
        name = testcontainers_config.hub_image_name_prefix + k3s_images.image(release)
        try:
            _pull_if_absent(engine, name)
        except ENGINE_ERRORS as error:
            raise NoCluster(f"{name} cannot be pulled: {explain(error)}") from None


def explain(error: Exception) -> str:
    """The engine's own words, without the request that the client puts before them."""
    return str(getattr(error, "explanation", None) or error)


def claim(folder: Path) -> dict[str, str]:
    """Note that this keeper is about to make a container. Returns the labels by which it will be found again."""
    (folder / ENGINE_NOTE).write_text(_engine_address())
    return {_KEEPER_LABEL: str(folder), _USER_LABEL: _this_user()}


def remove_container_of(folder: Path) -> bool:
    """With its volumes. False if that has to wait, since the engine is down or is not the one in use now."""
    note = folder / ENGINE_NOTE
    try:
        if note.read_text() != _engine_address():
            return False
        with _connected(_REMOVAL_SECONDS) as engine:
            for container in engine.client.api.containers(all=True, filters={"label": f"{_KEEPER_LABEL}={folder}"}):
                _remove(engine, container["Id"])
    except ENGINE_ERRORS:
        return False
    note.unlink(missing_ok=True)
    return True


@contextlib.contextmanager
def _connected(seconds: int) -> Iterator[DockerClient]:
    engine = DockerClient(timeout=seconds)
    with contextlib.closing(engine.client):
        yield engine


def _why_no_answer(error: Exception) -> str:
    # The client wraps the cause in three layers of errors, and keeps only its words.
    if "Permission denied" in str(error):
        return "you may not use the Docker engine's socket"
    if "timed out" in str(error):
        return f"the Docker engine was silent for {ANSWER_SECONDS} s"
    return "no Docker engine answers"


def _pull_if_absent(engine: DockerClient, name: str) -> None:
    try:
        engine.client.images.get(name)
    except ImageNotFound:
        print(f"Pulling {name}, once.", file=sys.stderr, flush=True)
        engine.client.images.pull(name)


def _remove_stopped_strays(engine: DockerClient) -> None:
    """A restart of the machine stops our containers, and empties the temporary folder that knew of them.

    One that runs, or is about to, is left alone: its keeper may be alive in a temporary folder that we cannot see.
    """
    for container in engine.client.api.containers(all=True, filters={"label": f"{_USER_LABEL}={_this_user()}"}):
        stopped = container["State"] in _STOPPED and container["Created"] < time.time() - _SURELY_STARTED_SECONDS
        if stopped and not Keeper(Path(container["Labels"][_KEEPER_LABEL])).alive():
            _remove(engine, container["Id"])


def _remove(engine: DockerClient, container_id: str) -> None:
    with contextlib.suppress(NotFound):
        engine.client.api.remove_container(container_id, force=True, v=True)


def _engine_address() -> str:
    return str(get_docker_host() or "default")


def _this_user() -> str:
    return f"{os.getuid()}@{socket.gethostname()}"
