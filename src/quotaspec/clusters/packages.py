"""Programs from conda-forge, installed into the user's cache on first use. After that no network is needed."""

import os
import sys
import tempfile
import threading
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock
from packaging.version import Version

from quotaspec.clusters import etcd_versions
from quotaspec.model.errors import NoCluster
from quotaspec.model.releases import OLDEST, minor

T = TypeVar("T")
CHANNELS = ["conda-forge"]


def cache() -> Path:
    return Path(os.environ.get("QUOTASPEC_CACHE") or platformdirs.user_cache_dir("quotaspec")).absolute()


def writable_cache() -> Path:
    try:
        cache().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache()).close()
    except OSError as error:
        raise NoCluster(
            f"cannot write to {cache()}: {error.strerror}. Set QUOTASPEC_CACHE to another folder."
        ) from None
    return cache()


def once(name: str, make: Callable[[Path], object]) -> Path:
    """A folder in the cache, filled by one process at a time, and again if that was cut short."""
    folder = cache() / name
    done = folder / ".complete"
    if not done.exists():
        with FileLock(writable_cache() / f"{name}.lock"):
            if not done.exists():
                folder.mkdir(parents=True, exist_ok=True)
                print(f"Installing {name} into {cache()}, once.", file=sys.stderr, flush=True)
                make(folder)
                done.touch()
    return folder


def install(name: str, specs: list[str], server: Any = None) -> Path:
    """The bin folder of an environment with these packages, and with the record of a kubernetes-server."""

    async def fill(folder: Path) -> None:
        import rattler

        # The servers work without kubernetes-node, which is large, and which some releases lack.
        needs = [need for need in server.depends if not need.startswith("kubernetes-")] if server else []
        records = await rattler.solve(
            CHANNELS, specs + needs, _gateway(), virtual_packages=rattler.VirtualPackage.detect()
        )
        records += [server] if server else []
        await rattler.install(records, folder, cache_dir=cache() / "packages", show_progress=True)

    folder = once(name, lambda folder: _online(fill(folder), f"install {name}"))
    if sys.platform == "win32":
        return folder if (folder / f"{name}.exe").exists() else folder / "Library" / "bin"
    return folder / "bin"


def has_control_plane(release: str) -> bool:
    return (cache() / f"kubernetes-{release}" / ".complete").exists()


def control_plane(release: str) -> Path:
    name = f"kubernetes-{release}"
    if has_control_plane(release):
        return cache() / name / "bin"
    servers = _servers()
    matching = [version for version in servers if release in (str(version), minor(version))]
    if not matching:
        there = ", ".join(map(str, servers))
        raise NoCluster(f"conda-forge has no Kubernetes {release} for this machine. It has: {there}")
    version = matching[-1]
    etcd = etcd_versions.best_for(version, _builds("etcd"))
    if not etcd_versions.has_been_run(etcd, version):
        print(f"quotaspec has not been run on Kubernetes {version} with etcd {etcd}.", file=sys.stderr)
    return install(name, [f"kubernetes-client={minor(version)}", f"etcd=={etcd}"], servers[version])


def available_releases() -> list[Version]:
    return list(_servers())


def installed_releases() -> list[Version]:
    return [Version(done.parent.name.removeprefix("kubernetes-")) for done in cache().glob("kubernetes-1.*/.complete")]


def usable_releases() -> list[Version]:
    """The channel's. With no network, those that are installed."""
    try:
        return available_releases()
    except NoCluster as error:
        if not (installed := installed_releases()):
            raise
        print(f"Choosing among the releases that are installed: {error}", file=sys.stderr)
        return installed


def _servers() -> dict[Version, Any]:
    import rattler

    servers = {version: build for version, build in _builds("kubernetes-server").items() if version >= OLDEST}
    if not servers:
        raise NoCluster(
            f"conda-forge has no Kubernetes server for {rattler.Subdir.current()}, so there is no local cluster here. "
            "Use --cluster k3s, or name a cluster with --kubeconfig FILE."
        )
    return servers


def _builds(package: str) -> dict[Version, Any]:
    """The newest build of each release, oldest release first."""
    import rattler

    query = _gateway().query(CHANNELS, [rattler.Subdir.current()], [package], recursive=False)
    records = [record for found in _online(query, f"list the releases of {package}") for record in found]
    builds = {Version(str(each.version)): each for each in sorted(records, key=lambda each: each.build_number)}
    return {version: builds[version] for version in sorted(builds) if not version.is_prerelease}


def _gateway() -> Any:
    import rattler

    return rattler.Gateway(cache_dir=writable_cache() / "index")


def _online(work: Coroutine[Any, Any, T], purpose: str) -> T:
    import asyncio

    # rattler wakes the loop from a thread of its own. If Python exits before that call has returned, it aborts.
    waking = threading.RLock()

    class Loop(asyncio.SelectorEventLoop):
        def call_soon_threadsafe(self, *arguments: Any, **options: Any) -> Any:  # type: ignore[override]
            with waking:
                return super().call_soon_threadsafe(*arguments, **options)

    try:
        with asyncio.Runner(loop_factory=Loop) as runner:
            return runner.run(work)
    except Exception as error:  # rattler's errors share no base class
        advice = "The first use of a release needs the network; behind a proxy, set HTTPS_PROXY."
        raise NoCluster(f"could not {purpose} from conda-forge: {str(error).strip()}\n{advice}") from None
    finally:
        with waking:
            pass
