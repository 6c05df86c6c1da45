"""What cluster is wanted, and how to reach one that is running."""

from dataclasses import dataclass, field

from quotaspec.model.faults import FAULTS
from quotaspec.model.fields import Json


@dataclass(frozen=True)
class Spec:
    """A throwaway cluster. Scenarios that want equal specs share one."""

    kind: str  # local or k3s
    release: str
    fault: str | None = None
    gates: list[str] = field(default_factory=list)
    limited: list[str] = field(default_factory=list)  # pod resources that may be used only under a quota

    def api_server_flags(self, admission_config: str) -> list[str]:
        plugin = FAULTS[self.fault].plugin_off if self.fault else None
        flags = [f"disable-admission-plugins={plugin}"] if plugin else []
        return [
            *flags,
            *self._gate_flags(),
            *[f"admission-control-config-file={admission_config}"] * bool(self.limited),
        ]

    def controller_flags(self) -> list[str]:
        return ["kube-api-qps=2000", "kube-api-burst=4000", *self._gate_flags()]

    def admission_config(self) -> Json:
        version = "apiserver.config.k8s.io/v1"
        limited = [{"resource": "pods", "matchContains": self.limited}]
        quota = {"apiVersion": version, "kind": "ResourceQuotaConfiguration", "limitedResources": limited}
        plugins = [{"name": "ResourceQuota", "configuration": quota}]
        return {"apiVersion": version, "kind": "AdmissionConfiguration", "plugins": plugins}

    def _gate_flags(self) -> list[str]:
        # A flag for each gate, since k3s may split its arguments at commas.
        return [f"feature-gates={gate}=true" for gate in self.gates]


@dataclass(frozen=True)
class Handle:
    kind: str  # local, k3s or existing
    kubeconfig: str
    context: str | None = None
    programs: str | None = None  # a folder with the kubectl of the same release
    unenforced: list[str] = field(default_factory=list)  # found once, so that each worker need not wait to see it

    @property
    def throwaway(self) -> bool:
        return self.kind != "existing"
