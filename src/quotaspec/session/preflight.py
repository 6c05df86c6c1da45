"""The first look at a cluster: may we work here, and what does it do by itself?"""

from concurrent.futures import ThreadPoolExecutor

from quotaspec.model.errors import NoCluster
from quotaspec.model.fields import name_of
from quotaspec.policy import barrier
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import APPLIED_QUOTAS
from quotaspec.session.capabilities import CAPABILITIES, lack

_REQUIRED = {
    "namespaces": "create list watch patch delete",
    "resourcequotas": "create list watch patch delete",
    "resourcequotas/status": "patch",
    "limitranges": "create list patch delete",
    "persistentvolumeclaims": "create",
    "serviceaccounts": "list watch",
}
UNENFORCED = {
    barrier.QUOTA.name: "This cluster does not enforce quotas: is the ResourceQuota admission plugin off?",
    barrier.LIMITS.name: "This cluster does not enforce limit ranges: is the LimitRanger admission plugin off?",
    barrier.CLUSTER_QUOTA.name: "This cluster does not enforce cluster quotas: is that admission plugin off?",
}


def check_permissions(cluster: Cluster) -> None:
    wanted = [(verb, resource) for resource, verbs in _REQUIRED.items() for verb in verbs.split()]
    with ThreadPoolExecutor(8) as pool:
        allowed = list(pool.map(lambda pair: cluster.permits(*pair), wanted))
    lacking = [" ".join(pair) for pair, permitted in zip(wanted, allowed, strict=True) if not permitted]
    if lacking:
        raise NoCluster(
            f"this user may not, across {cluster.api.server}: {', '.join(lacking)}. "
            "Every scenario needs these; docs/clusters.md has a role that grants them."
        )


def own_policies(cluster: Cluster) -> list[tuple[str, str]]:
    """The kind and name of each policy that the cluster puts on a new project, as seen in the canary's."""
    if cluster.handle.throwaway:
        return []
    namespace = cluster.canary_namespace
    found = []
    for kind in filter(None, map(cluster.kinds.find, ("resourcequotas", "limitranges", APPLIED_QUOTAS))):
        items = cluster.api.request("GET", kind.path(namespace)).body.get("items") or ()
        found += [(kind.kind, name) for name in map(name_of, items) if not name.startswith(namespace)]
    return found


def without_policy(kind: str, name: str) -> str:
    return f'needs projects without the cluster\'s own {kind} "{name}"'


def survey(cluster: Cluster) -> list[str]:
    """Probe the cluster, and describe it for the head of a run."""
    found = [name for name in CAPABILITIES if not lack(cluster, name)]
    lines = [f"capabilities: {', '.join(found) or 'none'}"]
    lines += [
        UNENFORCED[probe.name] for probe in (barrier.QUOTA, barrier.LIMITS) if not cluster.barrier.enforces(probe)
    ]
    for kind, name in own_policies(cluster):
        lines.append(
            f'This cluster puts its own {kind} "{name}" on new projects. Scenarios that it upsets are skipped.'
        )
    return lines
