"""Programs from conda-forge, installed into the user's cache on first use. After that no network is needed."""

import os
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock
from packaging.version import Version

from quotaspec.model.errors import NoCluster
from quotaspec.model.releases import OLDEST, minor

T = TypeVar("T")
CHANNELS = ["conda-forge"]


def cache() -> Path:
    return Path(os.environ.get("QUOTASPEC_CACHE") or platformdirs.user_cache_dir("quotaspec")).absolute()


def once(name: str, make: Callable[[Path], object]) -> Path:
    """A folder in the cache, filled by one process at a time, and again if that was cut short."""
    folder = cache() / name
    done = folder / ".complete"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(cache() / f"{name}.lock"):
            if not done.exists():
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

    return once(name, lambda folder: _online(fill(folder), f"install {name}")) / "bin"


def control_plane(release: str) -> Path:
    name = f"kubernetes-{release}"
    if (cache() / name / ".complete").exists():
        return cache() / name / "bin"
    servers = _servers()
    matching = [version for version in servers if release in (str(version), minor(version))]
    if not matching:
        there = ", ".join(map(str, servers)) or "none"
        raise NoCluster(f"conda-forge has no Kubernetes {release} for this machine. It has: {there}")
    return install(name, [f"kubernetes-client={minor(matching[-1])}", "etcd>=3.4"], servers[matching[-1]])


def available_releases() -> list[Version]:
    return list(_servers())


def _servers() -> dict[Version, Any]:
    """The newest build of each release, oldest release first."""
    import rattler

    query = _gateway().query(CHANNELS, [rattler.Subdir.current()], ["kubernetes-server"], recursive=False)
    records = [record for found in _online(query, "list the Kubernetes releases") for record in found]
    builds = {Version(str(each.version)): each for each in sorted(records, key=lambda each: each.build_number)}
    return {version: builds[version] for version in sorted(builds) if version >= OLDEST and not version.is_prerelease}


def _gateway() -> Any:
    import rattler

    return rattler.Gateway(cache_dir=cache() / "index")


def _online(work: Coroutine[Any, Any, T], purpose: str) -> T:
    import asyncio

    try:
        return asyncio.run(work)
    except Exception as error:  # rattler's errors share no base class
        raise NoCluster(f"could not {purpose} from conda-forge: {error}") from None
