"""What the throwaway clusters have in common: how they are seen to be ready, and what is added to them."""

import abc
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import yaml

from quotaspec.clusters import webhook
from quotaspec.clusters.spec import Handle, Order, Spec
from quotaspec.kube.api import Api
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import NoCluster, UnknownGate
from quotaspec.model.faults import FAULTS
from quotaspec.model.fields import name_of

T = TypeVar("T")
START_SECONDS = 180
_DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
DEFAULT_ACCOUNT = "/api/v1/namespaces/kube-system/serviceaccounts/default"
GADGETS = Path(__file__).with_name("gadgets.yaml")


class Server(abc.ABC):
    def __init__(self, spec: Spec, folder: Path) -> None:
        self.spec = spec
        self.folder = folder
        self.kubeconfig = folder / "kubeconfig"

    @abc.abstractmethod
    def start(self) -> Handle: ...

    @abc.abstractmethod
    def stop(self) -> None:
        """End whatever was started, also after a start that failed."""

    @abc.abstractmethod
    def check_alive(self) -> None:
        """Raise NoCluster, with the end of the log, if a part has exited."""

    @abc.abstractmethod
    def log(self) -> str: ...

    def obey(self, order: Order) -> None:
        raise NoCluster("only the parts of a scenario's own cluster can be stopped and started")

    def await_ready(self, what: str, ready: Callable[[], T | None]) -> T:
        for _ in attempts(START_SECONDS, longest_pause=0.02):
            self.check_alive()
            if result := ready():
                return result
        raise NoCluster(f"{what} was not ready in {START_SECONDS} s. The log ends:\n{self.log()}")

    def await_api(self) -> Api:
        api = Api(self.kubeconfig)
        self.await_ready("the API server", lambda: api.ping("/readyz")[0] == 200)
        return api

    def await_controllers(self, api: Api) -> None:
        self.await_ready("the controller manager", lambda: api.ping(DEFAULT_ACCOUNT)[0] == 200)

    def define_gadgets(self, api: Api) -> None:
        definition = yaml.safe_load(GADGETS.read_text())
        api.request("POST", _DEFINITIONS, definition).require()
        group = definition["spec"]["group"]
        self.await_ready("the custom kind", lambda: group in api.ping("/apis")[1])
        self.await_ready("the custom kind", lambda: '"gadgets"' in api.ping(f"/apis/{group}/v1")[1])
        # The first list fills the kind's cache, and is told to come back in a second. Let that not be the controller's.
        self.await_ready("the custom kind", lambda: api.ping(f"/apis/{group}/v1/gadgets?resourceVersion=0")[0] == 200)
        # For 5 s a server holds each create of a new kind for 2 s, to let its peers catch up. This one has none.
        path = f"{_DEFINITIONS}/{name_of(definition)}"
        old = [{**each, "lastTransitionTime": "2000-01-01T00:00:00Z"} for each in api.get(path)["status"]["conditions"]]
        api.request("PATCH", f"{path}/status", {"status": {"conditions": old}}).require()

    def install_webhook(self, api: Api, addresses: list[webhook.Address]) -> str | None:
        """Returns why it is out of reach, if it is. Scenarios that need it are skipped; a fault must not be."""
        problem = webhook.install(api, addresses, self.spec.fault)
        self.check_alive()
        if problem and self.spec.fault and FAULTS[self.spec.fault].resources:
            raise NoCluster(f"the fault needs a webhook, which the cluster cannot reach: {problem}")
        return problem


def exited(name: str, status: int, log: str) -> NoCluster:
    error = UnknownGate if "unrecognized feature gate" in log else NoCluster
    return error(f"{name} exited with {status}. Its log ends:\n{log}")


def log_tail(text: str) -> str:
    # After a bad flag the servers print their usage, which would push the error out of sight.
    lines = text.splitlines()
    errors = [line for line in lines[:-12] if line.lower().startswith(("error:", "invalid argument"))]
    return "\n".join(f"  {line[:400]}" for line in [*errors[:2], *lines[-12:]])
