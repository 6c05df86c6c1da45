"""Starting throwaway clusters on demand, so that all workers of a run share them."""

import contextlib
import dataclasses
import fcntl
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from filelock import FileLock

from quotaspec.clusters import packages
from quotaspec.clusters.spec import Handle, Spec
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import BadInput, NoCluster
from quotaspec.model.releases import DEFAULT

KEEPER_SECONDS = 900  # the keeper has its own, shorter limits; this one is for a keeper that hangs


def choose(kind: str, release: str | None, fault: str | None) -> tuple[Spec, str]:
    """Decide between k3s and local, fetch what that needs, and give the reason."""
    release, reason = release or DEFAULT, "as asked"
    if kind != "local":
        from quotaspec.clusters import k3s

        obstacle = k3s.obstacle(release)
        if obstacle and kind == "k3s":
            raise NoCluster(f"k3s cannot start: {obstacle}. --cluster local needs no Docker.")
        if kind == "auto":
            kind, reason = ("local", obstacle) if obstacle else ("k3s", "a Docker engine answers")
    if kind == "local":
        packages.control_plane(release)  # here, where the user sees the progress bar
    return Spec(kind, release, fault), reason


class Keeper:
    """The outside of a keeper process, which any process can find by its folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def launch(self, spec: Spec, owner: Path | None) -> None:
        self.folder.mkdir(mode=0o700, parents=True)
        (self.folder / "order.json").write_text(json.dumps({"spec": vars(spec), "owner": owner and str(owner)}))
        with (self.folder / "keeper.log").open("w") as log, warnings.catch_warnings():
            fcntl.flock(log, fcntl.LOCK_EX)  # the keeper inherits this lock, and so holds it for as long as it lives
            warnings.simplefilter("ignore", ResourceWarning)
            command = [sys.executable, "-P", "-m", "quotaspec.clusters.keeper", str(self.folder)]
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)

    def alive(self) -> bool:
        try:
            with (self.folder / "keeper.log").open() as log:
                fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def handle(self) -> Handle:
        """Wait until the cluster is ready."""
        for _ in attempts(KEEPER_SECONDS, longest_pause=0.01):
            if (self.folder / "state.json").exists():
                state = json.loads((self.folder / "state.json").read_text())
                if "error" in state:
                    raise NoCluster(state["error"])
                return Handle(**state["handle"])
            if not self.alive():
                break
        log = self.folder / "keeper.log"
        raise NoCluster(f"the cluster did not start:\n{log.read_text()[-2000:] if log.exists() else ''}")

    def stop(self) -> None:
        if self.alive():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int((self.folder / "pid").read_text()), signal.SIGTERM)
        for _ in attempts(30, longest_pause=0.01):
            if not self.alive():
                break
        shutil.rmtree(self.folder, ignore_errors=True)


class Pool:
    """A run's private folder, and the clusters in it. They end when the process that made the pool does."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path(tempfile.mkdtemp(prefix="quotaspec-"))
        self._owner = FileLock(self.folder / "owner.lock")
        if folder is None:
            self._owner.acquire()

    def start(self, spec: Spec) -> Keeper:
        name = hashlib.sha256(json.dumps(dataclasses.asdict(spec)).encode()).hexdigest()[:12]
        keeper = Keeper(self.folder / f"cluster-{name}")
        with FileLock(self.folder / "start.lock"):
            if not keeper.folder.exists():
                keeper.launch(spec, Path(self._owner.lock_file))
        return keeper

    def close(self) -> None:
        # Opened first, since the first keeper to leave removes the folder.
        with contextlib.ExitStack() as stack:
            logs = [stack.enter_context(path.open()) for path in self.folder.glob("cluster-*/keeper.log")]
            self._owner.release()
            for log in logs:
                fcntl.flock(log, fcntl.LOCK_SH)
        shutil.rmtree(self.folder, ignore_errors=True)


def kept() -> Keeper:
    """The cluster of `quotaspec up`."""
    return Keeper(packages.cache() / "up")


def existing(path: Path, context: str | None) -> Handle:
    """A cluster that the user names. Only one of ours, such as that of `quotaspec up`, is known to have no tenants."""
    if not path.is_file():
        raise BadInput(f'--kubeconfig: "{path}" is not a file')
    keeper = Keeper(path.resolve().parent)
    if path.resolve().name == "kubeconfig" and not context and keeper.alive():
        return keeper.handle()
    return Handle("existing", str(path.absolute()), context)
