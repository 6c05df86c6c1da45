"""Services. They select no pods. A LoadBalancer may be a real one, so it needs disruption."""

from typing import Annotated

from quotaspec.model.fields import Json
from quotaspec.model.pods import manifest
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import choice
from quotaspec.steps.sentences import creation, when

ServiceType = Annotated[str, choice("ClusterIP", "NodePort", "LoadBalancer")]


def _spec(service_type: str, ports: int = 1) -> Json:
    return {"type": service_type, "ports": [{"name": f"p{number}", "port": 80 + number} for number in range(ports)]}


@creation('a {service_type} service "{name}"')
def service(project: Project, service_type: ServiceType, name: str) -> None:
    """A ClusterIP, NodePort or LoadBalancer service with one port."""
    project.create(manifest("services", name, spec=_spec(service_type)))


@creation('a {service_type} service "{name}" with {n} port(s)')
def service_with_ports(project: Project, service_type: ServiceType, name: str, n: int) -> None:
    """The same, with several."""
    project.create(manifest("services", name, spec=_spec(service_type, n)))


@creation('a LoadBalancer service "{name}" without node ports')
def load_balancer_without_node_ports(project: Project, name: str) -> None:
    """Sets allocateLoadBalancerNodePorts to false."""
    project.create(manifest("services", name, spec={**_spec("LoadBalancer"), "allocateLoadBalancerNodePorts": False}))


@when('I change service "{name}" to {service_type}')
def change_type(project: Project, name: str, service_type: ServiceType) -> None:
    """Change its type. A ClusterIP service gives up its node ports."""
    spec: Json = {"type": service_type}
    if service_type == "ClusterIP":  # releases before 1.20 do not clear these by themselves
        ports = project.get("services", name)["spec"]["ports"]
        spec |= {"ports": [{"port": port["port"], "nodePort": None} for port in ports], "externalTrafficPolicy": None}
    project.patch("services", name, {"spec": spec})
