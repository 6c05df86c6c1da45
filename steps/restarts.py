"""The parts of the control plane, in a scenario with @own-cluster or @api-servers:N.

PART is "the controller manager", "the API server" or "API server N". To stop a part is to kill it.
"""

from typing import Annotated

import pytest

from quotaspec.clusters.spec import CONTROLLER_MANAGER
from quotaspec.scenario.control_plane import ControlPlane
from quotaspec.scenario.project import Project
from quotaspec.steps.sentences import Reader, when


def _part(text: str) -> int:
    last = text.split()[-1]
    return CONTROLLER_MANAGER if last == "manager" else 1 if last == "server" else int(last)


Part = Annotated[int, Reader(_part, r"the\s+controller\s+manager|the\s+API\s+server|API\s+server\s+[1-9]")]
Number = Annotated[int, Reader(int, "[1-9]")]


@pytest.fixture
def control_plane(project: Project) -> ControlPlane:
    """Lint asks for a cluster of its own in each scenario that has a step which takes this."""
    return project.control_plane


@when("I stop {part}")
def stop(control_plane: ControlPlane, part: Part) -> None:
    """The controllers first act on the steps before. While they are stopped, no step waits for them."""
    control_plane.stop(part)


@when("I start {part}")
def start(control_plane: ControlPlane, part: Part) -> None:
    """Returns once it is at work. The next step that depends on usage waits for the quota controller too."""
    control_plane.start(part)


@when("I restart {part}")
def restart(control_plane: ControlPlane, part: Part) -> None:
    """Stop it and start it."""
    control_plane.stop(part)
    control_plane.start(part)


@when("I talk to API server {n}")
def talk_to(control_plane: ControlPlane, n: Number) -> None:
    """Send later When steps, but for commands, to this server alone. Else each connection goes to the next in turn."""
    control_plane.talk_to(n)


@when('node "{name}" is lost')
def lose_node(control_plane: ControlPlane, name: str) -> None:
    """A node of the scenario's own reports that it is ready, and falls silent. Returns once it is marked Unknown."""
    control_plane.lose_node(name)
