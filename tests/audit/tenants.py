"""Namespaces on a real control plane, filled as tenants fill them, and audited from this process."""

import contextlib
import copy
from pathlib import Path

from fit.apps import container, item, save

from quotaspec.audit.engine import Audit
from quotaspec.audit.live import Live
from quotaspec.audit.proposal import Proposal
from quotaspec.inputs.options import Options
from quotaspec.policy.cluster import Cluster
from quotaspec.scenario import rollouts
from quotaspec.scenario.project import Project
from quotaspec.session.run import Run


@contextlib.contextmanager
def connected(kubeconfig):
    run = Run(Options(kubeconfig=Path(kubeconfig), timeout=60))
    with contextlib.closing(run.pool):
        run.connect()
        yield run


def pod(name, cpu="100m", **spec):
    return item("Pod", name, spec={"containers": [container(cpu=cpu)], **spec})


def autoscaler(kind, name, most):
    target = {"apiVersion": "apps/v1", "kind": kind, "name": name}
    spec = {"scaleTargetRef": target, "maxReplicas": most}
    return {**item("HorizontalPodAutoscaler", name, spec=spec), "apiVersion": "autoscaling/v1"}


class Tenant:
    def __init__(self, cluster, *items):
        self.cluster, self.project = cluster, Project(cluster)
        self.project.open()
        self.name = self.project.namespace
        self.add(*items)

    def add(self, *items):
        """Workloads get their pods, which turn ready. Those of jobs finish."""
        for each in items:
            if each["kind"] in ("Service", "PersistentVolumeClaim"):  # as they are, with no turn to disrupt taken
                self.request("POST", each["kind"], body=each)
            else:
                self.project.workbench.create(copy.deepcopy(each)).require()
            if "template" in each.get("spec", {}):
                rollouts.play_out(self.project.workbench)
        return self

    def request(self, method, kind, name="", body=None, subresource="", **query):
        path = self.cluster.kinds[kind].path(self.name, name, subresource)
        return self.cluster.api.request(method, path, body, query).require()

    def falsify(self, quota="q", **status):
        self.request("PATCH", "quota", quota, {"status": status}, "status")


class Auditor:
    def __init__(self, live, throwaway, folder):
        self.live, self._throwaway, self._folder = live, throwaway, folder

    def __call__(self, *tenants, policy=(), pause=0.5, kubeconfig=None, advance=lambda *_: None):
        proposal = Proposal.read([save(self._folder / "policy.yaml", policy)] if policy else [])
        with connected(kubeconfig or self.live.handle.kubeconfig) as run:
            reader = Cluster(run.main.handle, run.id, run.pool.folder, run.options)
            live = Live(reader, proposal.scope([each.name for each in tenants]), proposal, advance)
            return Audit(live, pause, advance).run(self._throwaway.further_connection)


def found(report):
    assert (report.gaps, report.lost) == ([], "")
    return [each.title for each in report.findings]
