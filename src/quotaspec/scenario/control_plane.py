"""Stopping and starting the parts of a cluster that the scenario has to itself."""

from dataclasses import dataclass
from pathlib import Path

from quotaspec.clusters.keeper import Keeper
from quotaspec.clusters.spec import CONTROLLER_MANAGER, Order
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model.errors import Broken, Mismatch, Slip
from quotaspec.model.fields import Json, dig
from quotaspec.model.kinds import NODES
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.platform import DEFAULT_OBJECTS
from quotaspec.scenario.kubelet import node_status
from quotaspec.scenario.writing import Writer

_NOTICE_SECONDS = 60.0  # for a silent node, however short a step's wait is


def set_running(cluster: Cluster, part: int, *, running: bool) -> None:
    Keeper(Path(cluster.handle.kubeconfig).parent).order(Order(part, running))
    cluster.stopped ^= {part}
    cluster.api.close()  # a write must not be sent down a connection to a server that is gone


def start_all(cluster: Cluster) -> None:
    for part in sorted(cluster.stopped, reverse=True):  # the controller manager needs an API server
        set_running(cluster, part, running=True)


@dataclass
class ControlPlane:
    """A part is CONTROLLER_MANAGER, or the number of an API server."""

    writer: Writer

    def stop(self, part: int) -> None:
        """Kill it, once the controllers have acted on the steps before."""
        writer = self.writer
        if self._is_stopped(part):
            raise Slip(f"{_title(part)} is stopped already")
        if writer.cluster.api_servers and not writer.cluster.controllers_are_stopped:
            for namespace in writer.ownership.namespaces:
                for resource in DEFAULT_OBJECTS:
                    writer.enforcement.await_defaults(namespace, resource)
            writer.catch_up(writer.settling.before_write)
        set_running(writer.cluster, part, running=False)
        writer.settling.interrupted()

    def start(self, part: int) -> None:
        writer = self.writer
        if not self._is_stopped(part):
            raise Slip(f"{_title(part)} is running already")
        if part == CONTROLLER_MANAGER and not writer.cluster.api_servers:
            raise Slip("the controller manager cannot start while no API server runs")
        set_running(writer.cluster, part, running=True)
        writer.settling.interrupted()
        writer.catch_up(writer.enforcement.after_start)

    def talk_to(self, number: int) -> None:
        """Send later When steps to one API server, past the balancer."""
        self._is_stopped(number)
        self.writer.actor = self.writer.actor.at(self.writer.cluster.handle.api_servers[number - 1])

    def lose_node(self, name: str) -> None:
        """Report once as its kubelet would, and never again. Returns when the controller has given the node up."""
        cluster = self.writer.cluster
        nodes = cluster.kinds[NODES]
        real = self.writer.ownership.own_object(nodes, name)
        self.writer.api.request("PATCH", nodes.path(None, real, "status"), {"status": node_status()}).require()

        def given_up(items: list[Json]) -> str | None:
            states = {
                each["type"]: each["status"] for item in items for each in dig(item, "status", "conditions") or ()
            }
            return None if states.get("Ready") == "Unknown" else f'No controller noticed that node "{name}" is silent.'

        try:
            wait(self.writer.api, Subject(nodes, None, real), given_up, _NOTICE_SECONDS)
        except Mismatch as error:
            raise Broken(str(error)) from None

    def _is_stopped(self, part: int) -> bool:
        count = len(self.writer.cluster.handle.api_servers)
        if not count:
            raise Slip("this needs a cluster of the scenario's own: add @own-cluster")
        if part > count:
            raise Slip(f"there is no API server {part}: add @api-servers:{part}")
        return part in self.writer.cluster.stopped


def _title(part: int) -> str:
    return "the controller manager" if part == CONTROLLER_MANAGER else f"API server {part}"
