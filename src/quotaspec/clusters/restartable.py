"""The local cluster of one scenario alone. It may have several API servers, and its parts stop and start on order."""

import dataclasses
from pathlib import Path

from quotaspec.clusters.balancer import Balancer
from quotaspec.clusters.local import CONTROLLERS, LOOPBACK, LocalServer, api_server_name, free_ports
from quotaspec.clusters.server import DEFAULT_ACCOUNT
from quotaspec.clusters.spec import CONTROLLER_MANAGER, Handle, Order, Spec
from quotaspec.kube.api import Api


class RestartableServer(LocalServer):
    def __init__(self, spec: Spec, folder: Path) -> None:
        super().__init__(spec, folder)
        self._balancer = Balancer(LOOPBACK, spec.api_servers)

    def obey(self, order: Order) -> None:
        """Returns once the part is gone, or at work."""
        if order.part == CONTROLLER_MANAGER:
            self._resume_controllers() if order.running else self._kill(CONTROLLERS)
        elif order.running:
            self._add_api_server(order.part)
        else:
            del self._balancer.ports[order.part]
            self._kill(api_server_name(order.part))

    def _start(self) -> Handle:
        handle = super()._start()
        # One that starts later has read the webhook and the custom kind by the time that it is ready.
        for number in range(2, self.spec.api_servers + 1):
            self._add_api_server(number)
        return dataclasses.replace(handle, api_servers=[_address(port) for port in self._balancer.own_ports])

    def _port_for_clients(self, api_port: int) -> int:
        self._balancer.ports[1] = api_port
        return self._balancer.shared_port

    def _add_api_server(self, number: int) -> None:
        [port] = free_ports(1)  # another process may have taken the one that it had before
        self._start_api_server(number, port)
        api = Api(self.kubeconfig).at(_address(port))
        self.await_ready(f"API server {number}", lambda: api.ping("/readyz")[0] == 200)
        api.close()
        self._balancer.ports[number] = port

    def _resume_controllers(self) -> None:
        """The sign of life is no work of the quota controller's, which may be what a scenario shows to be stuck."""
        api = Api(self.kubeconfig)
        api.request("DELETE", DEFAULT_ACCOUNT).require()
        self._start_controllers()
        self.await_controllers(api)
        api.close()

    def _kill(self, name: str) -> None:
        process = self._processes.pop(name)
        process.kill()
        process.wait()


def _address(port: int) -> str:
    return f"https://{LOOPBACK}:{port}"
