"""Programs from conda-forge, installed into the user's cache on first use. After that no network is needed."""

import os
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock
from packaging.version import Version

from quotaspec.errors import NoCluster
from quotaspec.releases import OLDEST, minor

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


def install(name: str, specs: list[str]) -> Path:
    """The bin folder of an environment with these packages."""

    async def fill(folder: Path) -> None:
        import rattler

        gateway = rattler.Gateway(cache_dir=cache() / "index")
        records = await rattler.solve(CHANNELS, specs, gateway, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, cache_dir=cache() / "packages", show_progress=True)

    return once(name, lambda folder: _online(fill(folder), f"install {name}")) / "bin"


def control_plane(release: str) -> Path:
    version = Version(release)
    wanted = f"=={release}" if len(version.release) == 3 else f"={release}"
    name = f"kubernetes-{release}"
    if not (cache() / name / ".complete").exists():
        there = available_releases()
        if not any(release in (str(each), minor(each)) for each in there):
            raise NoCluster(f"conda-forge has no Kubernetes {release} for this machine. It has: {_list(there)}")
    return install(name, [f"kubernetes-server{wanted}", f"kubernetes-client={minor(version)}", "etcd>=3.4"])


def available_releases() -> list[Version]:
    async def query() -> list[Version]:
        import rattler

        gateway = rattler.Gateway(cache_dir=cache() / "index")
        found = await gateway.query(CHANNELS, [rattler.Subdir.current()], ["kubernetes-server"], recursive=False)
        return sorted({Version(str(record.version)) for records in found for record in records})

    versions = _online(query(), "list the Kubernetes releases")
    return [version for version in versions if version >= OLDEST and not version.is_prerelease]


def _list(versions: list[Version]) -> str:
    return ", ".join(map(str, versions)) or "none"


def _online(work: Coroutine[Any, Any, T], purpose: str) -> T:
    import asyncio

    try:
        return asyncio.run(work)
    except Exception as error:  # rattler's errors share no base class
        raise NoCluster(f"could not {purpose} from conda-forge: {error}") from None
