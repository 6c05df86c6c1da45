"""Which etcd a local cluster gets."""

from collections.abc import Iterable

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from quotaspec.model.errors import NoCluster
from quotaspec.model.releases import NEWEST_RUN

# Each etcd, and the Kubernetes releases on which the suite has been run with it. The first is preferred.
_RUN_WITH = {
    Version("3.4.16"): SpecifierSet(f"<1.{NEWEST_RUN.minor + 1}"),
    Version("3.5.16"): SpecifierSet(">=1.34,<1.35"),
}
_OLDEST = Version("3.4.13")  # earlier ones lack a flag that we pass
# From which Kubernetes release on its makers pair it with which series of etcd 3.
_SERIES_SINCE = {Version("1.37"): 7, Version("1.34"): 6, Version("1.22"): 5, Version("1"): 4}


def has_been_run(etcd: Version, kubernetes: Version) -> bool:
    return etcd in _RUN_WITH and kubernetes in _RUN_WITH[etcd]


def best_for(kubernetes: Version, available: Iterable[Version]) -> Version:
    """One that has been run with this release; else another of its series; else the nearest to its makers' choice."""
    usable = [etcd for etcd in available if etcd >= _OLDEST and etcd.major == 3]
    if not usable:
        raise NoCluster(f"conda-forge has no etcd from {_OLDEST} on for this machine. Use --cluster k3s.")
    tried = [etcd for etcd in _RUN_WITH if has_been_run(etcd, kubernetes)]
    if exact := [etcd for etcd in tried if etcd in usable]:
        return exact[0]
    for series in (etcd.minor for etcd in tried):
        if alike := [etcd for etcd in usable if etcd.minor == series]:
            return max(alike)
    makers_series = next(series for since, series in _SERIES_SINCE.items() if kubernetes >= since)
    return max(usable, key=lambda etcd: (-abs(etcd.minor - makers_series), etcd))
