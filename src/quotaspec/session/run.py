"""One run's clusters, as each of its processes sees them."""

import contextlib
import dataclasses
import json
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.version import Version

from quotaspec.clusters import pool
from quotaspec.clusters.spec import Handle, Spec
from quotaspec.inputs.options import Options
from quotaspec.inputs.tags import Tags
from quotaspec.model import labels, releases
from quotaspec.model.errors import Broken, Missing, NoCluster, QuotaspecError, UnknownGate
from quotaspec.model.faults import FAULTS
from quotaspec.model.results import Provider
from quotaspec.policy.cluster import Cluster
from quotaspec.session import preflight
from quotaspec.session.capabilities import Capabilities, on_by_default
from quotaspec.session.cleanup import Heartbeat, leftovers, remove
from quotaspec.session.preflight import Findings

_MOST_FORESEEN = 3  # more would starve each other as they start


class Run:
    """The controlling process calls start and stop. Workers find what it started in the pool's folder."""

    def __init__(self, options: Options, clusters: pool.Pool | None = None) -> None:
        self.pool = clusters or pool.Pool()
        self.options = options
        self.id = secrets.token_hex(4)
        self._spec: Spec | None = None
        self._main: Cluster | None = None
        self._variants: dict[Path, Cluster] = {}
        self._capabilities: dict[Cluster, Capabilities] = {}
        self._heartbeat: Heartbeat | None = None

    @property
    def main(self) -> Cluster:
        if self._main is None:
            shared = json.loads((self.pool.folder / "run.json").read_text())
            self.id, self._spec = shared["id"], shared["spec"] and Spec(**shared["spec"])
            self._main = self._connect(Handle(**shared["handle"]))
        return self._main

    def launch(self) -> None:
        """Let a throwaway cluster begin to start, before it is needed."""
        self.pool.launch(self.options)

    def connect(self) -> str:
        """Get the main cluster, and say which it is."""
        options, why = self.options, ""
        if options.kubeconfig:
            handle = pool.existing(options.kubeconfig, options.context)
        else:
            self._spec, handle, reason = self.pool.obtain(options)
            why = f" ({reason})"
        self._main = cluster = self._connect(handle)
        shared = {"id": self.id, "spec": self._spec and vars(self._spec), "handle": vars(handle)}
        (self.pool.folder / "run.json").write_text(json.dumps(shared))
        return f"{handle.provider} cluster{why}: Kubernetes {cluster.git_version} at {cluster.api.server}"

    def further_connection(self) -> Cluster:
        """To the main cluster, with canaries of its own, for another thread."""
        return self._connect(self.main.handle)

    def claim(self) -> None:
        """Check that we may work here, and show others that we do."""
        if not self.main.handle.throwaway:
            preflight.check_permissions(self.main)
        if self.options.kubeconfig:
            self._heartbeat = Heartbeat(self.main)

    def start(self) -> Findings:
        heading = [self.connect()]
        self.claim()
        if fault := self.options.fault:
            heading.append(f"fault {fault}: {FAULTS[fault].description}")
        newest = Version(str(releases.NEWEST_RUN))
        if self.main.release.release[:2] > newest.release[:2]:
            heading.append(
                f"The suite has been run on releases up to {releases.minor(newest)}, so its tags may not fit this one."
            )
        findings = preflight.survey(self.main, self.capabilities(self.main))
        return Findings([*heading, *findings.remarks], findings.problems)

    def stop(self) -> Findings:
        """Remove all that the run made, and say what is left."""
        try:
            return self._clean(self.main) if self._heartbeat and not self.main.handle.throwaway else Findings()
        except QuotaspecError as error:
            return Findings(problems=[f"Could not clean up: {error}. {self._sweep_later}"])
        finally:
            if self._heartbeat:
                self._heartbeat.stop()
            self.pool.close()

    def capabilities(self, cluster: Cluster) -> Capabilities:
        return self._capabilities[cluster]

    def foresee(self, wishes: Iterable[Tags]) -> None:
        """Let the further clusters that these scenarios need start while the first is in use."""
        shared = (tags for tags in wishes if self.main.release in tags.releases and not tags.api_servers)
        specs = {repr(spec): spec for tags in shared if (spec := self._variant_spec(tags))}
        for spec in list(specs.values())[:_MOST_FORESEEN]:
            self.pool.start(spec)

    def cluster_for(self, tags: Tags) -> Cluster:
        """A cluster that has what the tags ask for. Raises Missing if there is none."""
        cluster, gates = self.main, self._gates_to_switch_on(tags)
        if spec := self._variant_spec(tags):
            cluster = self._variant(spec)
        elif tags.limited:
            raise Missing("needs an API server started with limitedResources, which only a run's own cluster gets")
        elif off := [gate for gate in gates if not self.capabilities(cluster).gate_is_on(gate)]:
            raise Missing(f"needs the feature gate {off[0]}, which is not seen to be on")
        return self._having_needs(cluster, tags)

    @contextlib.contextmanager
    def own_cluster(self, tags: Tags) -> Iterator[Cluster]:
        """The same, for a scenario that needs one to itself. It is like the main cluster, and lasts for this block."""
        gates = self._gates_to_switch_on(tags)
        if not self._spec or self._spec.provider is not Provider.LOCAL:
            raise Missing("needs a control plane of its own, which only a run with --cluster local starts")
        spec = dataclasses.replace(self._spec, gates=gates, limited=tags.limited)
        keeper = self.pool.start(dataclasses.replace(spec, owner=secrets.token_hex(8), api_servers=tags.api_servers))
        cluster = None
        try:
            # What is found out about it, and who may disrupt it, is no other cluster's business.
            cluster = self._connect_when_ready(keeper, keeper.folder)
            yield self._having_needs(cluster, tags)
        finally:
            keeper.stop()
            if cluster:
                cluster.api.close()
                del self._capabilities[cluster]

    def _gates_to_switch_on(self, tags: Tags) -> list[str]:
        if self.main.release not in tags.releases:
            raise Missing(f"needs Kubernetes {tags.releases}")
        return [gate for gate in tags.gates if not on_by_default(gate, self.main.release)]

    def _having_needs(self, cluster: Cluster, tags: Tags) -> Cluster:
        for need in tags.needs:
            self.capabilities(cluster).require(need)
        return cluster

    def _variant_spec(self, tags: Tags) -> Spec | None:
        gates = self._gates_to_switch_on(tags)
        is_wanted = gates or tags.limited
        return dataclasses.replace(self._spec, gates=gates, limited=tags.limited) if self._spec and is_wanted else None

    def _variant(self, spec: Spec) -> Cluster:
        keeper = self.pool.start(spec)
        if keeper.folder not in self._variants:
            self._variants[keeper.folder] = self._connect_when_ready(keeper, self.pool.folder)
        return self._variants[keeper.folder]

    def _connect_when_ready(self, keeper: pool.Keeper, folder: Path) -> Cluster:
        try:
            return self._connect(keeper.handle(), folder)
        except UnknownGate:
            raise Missing(f"needs the feature gate {', '.join(keeper.spec.gates)}, unknown to this release") from None
        except NoCluster as error:
            raise Broken(f"the cluster for this scenario did not start: {error}") from None

    def _connect(self, handle: Handle, folder: Path | None = None) -> Cluster:
        cluster = Cluster(handle, self.id, folder or self.pool.folder, self.options)
        self._capabilities[cluster] = Capabilities(cluster)
        return cluster

    @property
    def _sweep_later(self) -> str:
        return f"Later, run: quotaspec sweep {' '.join(self.options.as_arguments('kubeconfig', 'context'))}"

    def _clean(self, cluster: Cluster) -> Findings:
        found = leftovers(cluster, self.id)
        kept = [each for each in found if labels.KEPT in each.marks]
        staying = remove(cluster, [each for each in found if each not in kept])
        return Findings(
            [f"Kept until `quotaspec sweep`: {', '.join(map(str, kept))}"] if kept else [],
            [f"Not removed: {', '.join(staying)}. {self._sweep_later}"] if staying else [],
        )
