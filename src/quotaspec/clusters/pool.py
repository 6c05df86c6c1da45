"""Starting throwaway clusters on demand, so that all workers of a run share them."""

import contextlib
import dataclasses
import functools
import hashlib
import json
from pathlib import Path

from filelock import FileLock

from quotaspec.clusters import packages, run_folders
from quotaspec.clusters.choice import AUTO, TRY_LOCAL, choose, local_instead
from quotaspec.clusters.keeper import Keeper
from quotaspec.clusters.spec import Handle, Spec
from quotaspec.inputs.options import Options
from quotaspec.model.errors import BadInput, NoCluster
from quotaspec.model.results import Provider

__all__ = ["Keeper", "Pool", "check_choice", "choose", "existing", "kept", "kept_lock"]


class Pool:
    """A run's private folder, and the clusters in it. They end when the process that made the pool does."""

    def __init__(self, folder: Path | None = None) -> None:
        """A new pool; or, for a worker, the one in that folder."""
        self._ownership = contextlib.ExitStack()
        if folder is None:
            _remove_remains_of_killed_keepers()
            folder, lock = run_folders.create()
            self._ownership.enter_context(lock)
        self.folder = folder
        self._choose = functools.cache(choose)

    def launch(self, options: Options) -> tuple[Spec, str]:
        """Let the cluster that the options ask for begin to start. Says which that is, and why."""
        spec, reason = self._choose(options.cluster or AUTO, options.kubernetes, options.fault)
        self.start(spec)
        return spec, reason

    def obtain(self, options: Options) -> tuple[Spec, Handle, str]:
        """The same, once it is running."""
        spec, reason = self.launch(options)
        keeper = self.start(spec)
        import kubernetes.client.rest  # noqa: F401  # slow, so done while the cluster starts

        try:
            return spec, keeper.handle(), reason
        except NoCluster as error:
            if spec.provider is Provider.LOCAL:
                raise
            if options.cluster not in (None, AUTO):
                raise NoCluster(f"{error}\n{TRY_LOCAL}") from None
            reason = _in_one_line(error)
        keeper.stop()
        spec = local_instead(options.kubernetes, options.fault, reason)
        return spec, self.start(spec).handle(), reason

    def start(self, spec: Spec) -> Keeper:
        name = hashlib.sha256(json.dumps(dataclasses.asdict(spec)).encode()).hexdigest()[:12]
        keeper = Keeper(self.folder / f"{run_folders.KEEPER_PREFIX}{name}")
        with FileLock(self.folder / "start.lock"):
            if not keeper.folder.exists():
                keeper.launch(spec, self.folder / run_folders.OWNER_LOCK)
        return keeper

    def close(self) -> None:
        keepers = run_folders.keepers(self.folder)
        self._ownership.close()  # at this they all start to leave
        for keeper in keepers:
            keeper.stop()
        run_folders.remove_if_abandoned(self.folder)


def kept() -> Keeper:
    """The cluster of `quotaspec up`."""
    return Keeper(packages.cache() / "up")


def kept_lock() -> FileLock:
    """Held while that cluster is started or stopped."""
    return FileLock(packages.writable_cache() / "up.lock")


def existing(path: Path, context: str | None) -> Handle:
    """A cluster that the user names. Only one of ours, such as that of `quotaspec up`, is known to have no tenants."""
    if not path.is_file():
        raise BadInput(f'the kubeconfig "{path}" is not a file')
    keeper = Keeper(path.resolve().parent)
    if path.resolve().name == "kubeconfig" and not context and keeper.alive():
        return keeper.handle()
    return Handle(Provider.EXISTING, str(path.absolute()), context)


def check_choice(options: Options) -> bool:
    """Refuse options that clash, and a kubeconfig that cannot be used. Says whether the cluster is one of ours."""
    options.check_together()
    if not options.kubeconfig:
        return True
    from quotaspec.kube import kubeconfig

    handle = existing(options.kubeconfig, options.context)
    kubeconfig.read(Path(handle.kubeconfig), options.context)
    return handle.throwaway


def _remove_remains_of_killed_keepers() -> None:
    run_folders.remove_all_abandoned()
    with contextlib.suppress(OSError, NoCluster):  # `up` is at work, or the cache is another user's
        if kept().folder.exists():
            with kept_lock().acquire(blocking=False):
                kept().remove_remains()


def _in_one_line(error: NoCluster) -> str:
    """What failed, and the last line of its log, which is where k3s gives the cause."""
    first, *rest = str(error).splitlines()
    return f"{first} {rest[-1].strip()}" if rest else first
