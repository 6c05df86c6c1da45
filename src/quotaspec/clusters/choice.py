"""Which throwaway cluster --cluster and --kubernetes stand for."""

import sys

from packaging.version import Version

from quotaspec.clusters import k3s_images, packages
from quotaspec.clusters.spec import Spec
from quotaspec.model.errors import NoCluster
from quotaspec.model.releases import DEFAULT, LATEST, OLDEST, minor
from quotaspec.model.results import Provider

AUTO = "auto"
TRY_LOCAL = "Try --cluster local, which needs no Docker."


def choose(kind: str, release: str | None, fault: str | None) -> tuple[Spec, str]:
    """Decide between k3s and local, fetch what that needs, and give the reason."""
    if sys.platform == "win32":
        raise NoCluster(
            "throwaway clusters need Linux or macOS. Run quotaspec in WSL, or name a cluster with --kubeconfig FILE."
        )
    if kind == Provider.LOCAL:
        return _local(release, fault), "as asked"
    from quotaspec.clusters import engine  # slow to import

    spec = Spec(Provider.K3S, resolve(Provider.K3S, release), fault)
    try:
        engine.provide_image(spec.release)
    except NoCluster as error:
        if kind == AUTO:
            return local_instead(release, fault, str(error)), str(error)
        raise NoCluster(f"k3s cannot start: {error}.\n{TRY_LOCAL}") from None
    return spec, "a Docker engine answers" if kind == AUTO else "as asked"


def is_at_hand(kind: str, release: str | None) -> bool:
    """Whether it will be a local cluster, with nothing to download."""
    if kind == Provider.K3S or not packages.has_control_plane(release or DEFAULT):
        return False
    if kind == Provider.LOCAL:
        return True
    from quotaspec.clusters import engine

    return not engine.answers()


def local_instead(release: str | None, fault: str | None, why_not_k3s: str) -> Spec:
    try:
        return _local(release, fault)
    except NoCluster as error:
        raise NoCluster(f"{error}\nk3s was tried first: {why_not_k3s}") from None


def resolve(kind: str | None, release: str | None) -> str:
    """The release in figures. Each kind of cluster has its own latest."""
    if release != LATEST:
        return release or DEFAULT
    return str(k3s_images.NEWEST if kind == Provider.K3S else max(packages.usable_releases()))


def nearest(kind: str, release: Version) -> str:
    """The release most like a user's. Of two that are as near, the newer."""
    if kind == Provider.K3S:
        return minor(min(max(release, OLDEST), k3s_images.NEWEST))
    if release in packages.installed_releases():
        return str(release)

    def distance(other: Version) -> tuple[int, bool, int]:
        patches = abs(other.micro - release.micro) if other.minor == release.minor else -other.micro
        return abs(other.minor - release.minor), other.minor < release.minor, patches

    return str(min(packages.usable_releases(), key=distance))


def _local(release: str | None, fault: str | None) -> Spec:
    spec = Spec(Provider.LOCAL, resolve(Provider.LOCAL, release), fault)
    packages.control_plane(spec.release)  # here, where the user sees the progress bar
    return spec
