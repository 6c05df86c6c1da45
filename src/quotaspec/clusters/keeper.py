"""The process that owns one throwaway cluster: python -m quotaspec.clusters.keeper FOLDER.

It stops the cluster and removes its folder as soon as its owner lets go of a lock, which the kernel does for an owner
that was killed. So nothing outlives a run, and the webhook does not compete with scenarios for the interpreter.
"""

import dataclasses
import fcntl
import json
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

from quotaspec.clusters.server import Server
from quotaspec.clusters.spec import Spec
from quotaspec.model.errors import QuotaspecError
from quotaspec.model.fields import Json


def _server(spec: Spec, folder: Path) -> Server:
    if spec.kind == "k3s":
        from quotaspec.clusters.k3s import K3sServer

        return K3sServer(spec, folder)
    from quotaspec.clusters.local import LocalServer

    return LocalServer(spec, folder)


def _publish(folder: Path, state: Json) -> None:
    (folder / "state.part").write_text(json.dumps(state))
    (folder / "state.part").rename(folder / "state.json")


def _follow(owner_lock: Path) -> None:
    try:
        with owner_lock.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
    finally:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second signal must not cut the clean-up short
    raise SystemExit


def main(folder: Path) -> None:
    signal.signal(signal.SIGTERM, _leave)
    order = json.loads((folder / "order.json").read_text())
    (folder / "pid").write_text(str(os.getpid()))
    server = None
    try:
        if order["owner"]:
            threading.Thread(target=_follow, args=(Path(order["owner"]),), daemon=True).start()
        try:
            server = _server(Spec(**order["spec"]), folder)
            _publish(folder, {"handle": dataclasses.asdict(server.start())})
        except QuotaspecError as error:
            _publish(folder, {"error": str(error)})
        threading.Event().wait()
    finally:
        if server:
            server.stop()
        if isinstance(sys.exception(), SystemExit):  # after a crash, the owner wants the log
            shutil.rmtree(folder.parent if order["owner"] else folder, ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
