"""What cluster is wanted, and how to reach one that is running."""

from dataclasses import dataclass, field

from packaging.version import Version

from quotaspec.model.faults import FAULTS
from quotaspec.model.fields import Json
from quotaspec.model.quotas import SCOPES
from quotaspec.model.results import Provider

CONTROLLER_MANAGER = 0  # among the parts of a control plane, where API servers go by their numbers


@dataclass(frozen=True)
class Order:
    """To stop or start a part."""

    part: int
    running: bool


@dataclass(frozen=True)
class Spec:
    """A throwaway cluster. Scenarios that want equal specs share one."""

    provider: Provider
    release: str
    fault: str | None = None
    gates: list[str] = field(default_factory=list)
    limited: list[str] = field(default_factory=list)  # resources and scopes that pods may use only under a quota
    owner: str = ""  # a word that no other spec has, if one scenario is to have the cluster to itself
    api_servers: int = 1  # only such a cluster has more

    def __post_init__(self) -> None:
        object.__setattr__(self, "provider", Provider(self.provider))  # it may have come from JSON

    def api_server_flags(self, admission_config: str, number: int = 1) -> list[str]:
        flags = self._gate_flags()
        # Of several servers only the last lacks the plugin, which is the harder fault to notice.
        if self.fault and (plugin := FAULTS[self.fault].plugin_off) and number == self.api_servers:
            flags.append(f"disable-admission-plugins={plugin}")
        if self.gates:  # a gate may need an API that is off by default, and the server then refuses to start
            flags.append("runtime-config=api/all=true")
        if self.limited:
            flags.append(f"admission-control-config-file={admission_config}")
        return flags

    def controller_flags(self) -> list[str]:
        flags = ["kube-api-qps=2000", "kube-api-burst=4000", *self._gate_flags()]
        if self.owner:  # a node that falls silent is given up in seconds, and not in most of a minute
            flags += ["node-monitor-period=500ms", "node-monitor-grace-period=2s"]
        return flags

    def admission_config(self) -> Json:
        version = "apiserver.config.k8s.io/v1"
        limited = {
            "resource": "pods",
            "matchContains": [word for word in self.limited if word not in SCOPES],
            "matchScopes": [{"scopeName": word, "operator": "Exists"} for word in self.limited if word in SCOPES],
        }
        quota = {"apiVersion": version, "kind": "ResourceQuotaConfiguration", "limitedResources": [limited]}
        plugins = [{"name": "ResourceQuota", "configuration": quota}]
        return {"apiVersion": version, "kind": "AdmissionConfiguration", "plugins": plugins}

    def _gate_flags(self) -> list[str]:
        settings = [f"{gate}=true" for gate in self.gates]
        # Old k3s keeps only the last of a repeated flag. New k3s keeps them all, but may split one at its commas.
        if settings and Version(self.release) < Version("1.25"):
            settings = [",".join(settings)]
        return [f"feature-gates={setting}" for setting in settings]


@dataclass(frozen=True)
class Handle:
    provider: Provider
    kubeconfig: str
    context: str | None = None
    programs: str | None = None  # a folder with the kubectl of the same release
    no_webhook: str | None = None  # why a throwaway cluster cannot reach our webhook, if it cannot
    api_servers: list[str] = field(default_factory=list)  # the address of each, on a scenario's own cluster

    def __post_init__(self) -> None:
        object.__setattr__(self, "provider", Provider(self.provider))  # it may have come from JSON

    @property
    def throwaway(self) -> bool:
        return self.provider is not Provider.EXISTING
