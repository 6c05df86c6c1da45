"""The first look at a cluster: may we work here, is it well, and what does it do by itself?"""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from quotaspec.kube.permissions import permits
from quotaspec.model.capabilities import Capability
from quotaspec.model.errors import Broken, ClusterLost, Interference, Missing, NoCluster, Unsettled
from quotaspec.model.fields import name_of
from quotaspec.model.kinds import CONTROLLERS, NAMESPACES, QUOTAS
from quotaspec.model.quotas import PLENTY
from quotaspec.policy.ailments import COUNTING, NOT_COUNTING
from quotaspec.policy.barrier import FIRST_SECONDS
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.probes import Probe
from quotaspec.session.capabilities import Capabilities

_POD_OPTIONS = "--pod-image, --pod-labels and --pod-node-selector change them"


@dataclass
class Findings:
    remarks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each makes the run red


def check_permissions(cluster: Cluster) -> None:
    """A run must be able to make projects and to remove them. A scenario that needs any further right is skipped."""
    if cluster.platform.namespace_resource != NAMESPACES:
        return  # whoever requests a project is its admin
    wanted = [(verb, NAMESPACES) for verb in ("create", "get", "list", "watch", "patch", "delete")]
    wanted += [(verb, "serviceaccounts") for verb in ("list", "watch")]
    with ThreadPoolExecutor(len(wanted)) as pool:
        allowed = list(pool.map(lambda pair: permits(cluster.api, *pair), wanted))
    if lacking := [" ".join(pair) for pair, permitted in zip(wanted, allowed, strict=True) if not permitted]:
        raise NoCluster(
            f"this user may not, across {cluster.api.server}: {', '.join(lacking)}. "
            "Every scenario needs these; docs/clusters.md has a role that grants them."
        )


def survey(cluster: Cluster, capabilities: Capabilities) -> Findings:
    findings = Findings()
    cluster.await_accounts(cluster.canary_namespace)  # both threads need it
    with ThreadPoolExecutor(1) as pool:
        problems = pool.submit(enforcement_problems, cluster)
        found = [name for name in Capability if _has(capabilities, name, findings)]
        findings.problems += problems.result()
    findings.remarks.insert(0, f"capabilities: {', '.join(found) or 'none'}")
    for policy in cluster.own_policies:
        title = f'{policy["kind"].removeprefix("Applied")} "{name_of(policy)}"'
        findings.remarks.append(f"New projects get the cluster's own {title}. A scenario that it touches cannot tell.")
    with contextlib.suppress(Missing):
        if not cluster.handle.throwaway and (refusal := cluster.pod_trial.refusal):
            findings.remarks.append(f"The cluster refuses the pods that sentences build ({_POD_OPTIONS}): {refusal}")
    return findings


def enforcement_problems(cluster: Cluster) -> list[str]:
    probes = [probe for probe in cluster.probes if probe.unenforced]
    with ThreadPoolExecutor(len(probes) + 1) as pool:  # each may wait in vain
        counting = pool.submit(_counting_problem, cluster)
        found = list(pool.map(lambda probe: _enforcement_problem(cluster, probe), probes))
        return list(filter(None, [*found, counting.result()]))


def _counting_problem(cluster: Cluster) -> str | None:
    canary = cluster.canary(QUOTAS, COUNTING)
    try:
        canary.create({"hard": {CONTROLLERS: PLENTY}})
        canary.await_count(CONTROLLERS, max(cluster.timeout, FIRST_SECONDS))
    except (Missing, Broken):  # the probe of quotas has met the same, and says so
        return None
    except Unsettled:
        cluster.ailments.note(COUNTING)
        return NOT_COUNTING
    return None


def _enforcement_problem(cluster: Cluster, probe: Probe) -> str | None:
    try:
        return None if cluster.barrier.enforces(probe) else probe.unenforced
    except Missing:  # this user may make no such policy, and the scenarios that do are skipped
        return None
    except ClusterLost:
        raise
    except Broken as error:
        return f"Whether this cluster enforces {probe.policy} could not be found out: {error}"


def _has(capabilities: Capabilities, name: str, findings: Findings) -> bool:
    try:
        return not capabilities.lack(name)
    except ClusterLost:
        raise
    except (Broken, Interference) as error:  # the scenarios that need it will say so too
        findings.remarks.append(f"{name}: {error}")
        return False
