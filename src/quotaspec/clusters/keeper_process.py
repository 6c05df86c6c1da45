"""The process that owns one throwaway cluster: python -m quotaspec.clusters.keeper_process FOLDER [OWNER_LOCK].

It stops the cluster and removes its folder as soon as its owner lets go of a lock, which the kernel does for an owner
that was killed. So nothing outlives a run, and the webhook does not compete with scenarios for the interpreter.
"""

import functools
import math
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from quotaspec.clusters import locks, run_folders
from quotaspec.clusters.keeper import Keeper
from quotaspec.clusters.server import Server
from quotaspec.clusters.spec import Spec
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import QuotaspecError
from quotaspec.model.results import Provider


def _server(spec: Spec, folder: Path) -> Server:
    if spec.provider is Provider.K3S:
        from quotaspec.clusters.k3s import K3sServer

        return K3sServer(spec, folder)
    if spec.owner:
        from quotaspec.clusters.restartable import RestartableServer

        return RestartableServer(spec, folder)
    from quotaspec.clusters.local import LocalServer

    return LocalServer(spec, folder)


def _follow(owner_lock: Path) -> None:
    try:
        locks.await_release(owner_lock)
    finally:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _on_signals(handler: "signal._HANDLER") -> None:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, handler)


def _leave(*_: object) -> None:
    _on_signals(signal.SIG_IGN)  # a second signal must not cut the clean-up short
    raise SystemExit


def _stay(chore: Callable[[], object] = lambda: None, pause: float = 1) -> NoReturn:
    """Python drops an exception that a signal raises inside a finalizer, so this also looks whether one has come."""
    for _ in attempts(math.inf, longest_pause=pause):
        if signal.getsignal(signal.SIGTERM) is signal.SIG_IGN:
            break
        chore()
    raise SystemExit


def _serve(keeper: Keeper) -> None:
    """Keep the cluster running. Returns only if it failed to start."""
    server = None
    try:
        server = _server(keeper.spec, keeper.folder)
        keeper.publish(server.start())
        if server.spec.owner:
            _stay(functools.partial(keeper.take_order, server.obey), pause=0.02)
        _stay()
    except QuotaspecError as error:
        keeper.publish(error)
    finally:
        if server:
            _stop(server)


def _stop(server: Server) -> None:
    try:
        server.stop()
    except SystemExit:  # the owner has read of a failed start, and left. No further signal is taken.
        server.stop()
        raise


def main(folder: Path, owner_lock: Path | None = None) -> None:
    keeper = Keeper(folder)
    try:
        _on_signals(_leave)
        keeper.note_pid()
        if owner_lock:
            threading.Thread(target=_follow, args=(owner_lock,), daemon=True).start()
        _serve(keeper)
        _stay()  # the owner has yet to read why
    except SystemExit:  # after a crash the folder stays, since the owner wants the log
        keeper.remove_folder()
        if owner_lock:
            run_folders.remove_if_abandoned(owner_lock.parent)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
