"""The outside of a keeper, the process that owns one throwaway cluster. Any process can find it by its folder."""

import contextlib
import dataclasses
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

from quotaspec.clusters import locks
from quotaspec.clusters.spec import Handle, Order, Spec
from quotaspec.kube.patience import attempts
from quotaspec.model.errors import Broken, NoCluster, QuotaspecError, UnknownGate
from quotaspec.model.fields import Json

START_SECONDS = 900  # the keeper has its own, shorter limits; this one is for a keeper that hangs
STOP_SECONDS = 30
SERVERS_LOCK = "servers.lock"  # held by the servers of a local cluster
ENGINE_NOTE = "engine"  # names the engine that may hold a container of this keeper
_ORDER, _REPLY = "order.json", "reply"


class Keeper:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._log = folder / "keeper.log"

    @property
    def spec(self) -> Spec:
        return Spec(**json.loads((self.folder / "spec.json").read_text()))

    def launch(self, spec: Spec, owner_lock: Path | None) -> None:
        """Start the keeper. It leaves when its owner lets go of the lock; with no owner, when it is told to."""
        self.folder.mkdir(mode=0o700, parents=True)
        (self.folder / "spec.json").write_text(json.dumps(dataclasses.asdict(spec)))
        command = [sys.executable, "-P", "-m", "quotaspec.clusters.keeper_process", str(self.folder)]
        if owner_lock:
            command.append(str(owner_lock))
        # The keeper inherits the lock on its log, and so holds it from birth to death.
        with locks.hold(self._log) as log, warnings.catch_warnings():
            warnings.simplefilter("ignore", ResourceWarning)
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)

    def alive(self) -> bool:
        return locks.is_held(self._log)

    def handle(self) -> Handle:
        """Wait until the cluster is ready."""
        for _ in attempts(START_SECONDS, longest_pause=0.01):
            if (self.folder / "state.json").exists():
                state = json.loads((self.folder / "state.json").read_text())
                if "error" in state:
                    raise (UnknownGate if state["unknown_gate"] else NoCluster)(state["error"])
                return Handle(**state["handle"])
            if not self.alive():
                break
        log = self._log.read_text()[-2000:].strip() if self._log.exists() else ""
        raise NoCluster(f"the cluster did not start:\n{log or 'its keeper was killed. Is memory short?'}")

    def order(self, order: Order) -> None:
        """Have a part stopped or started, and wait until it is. The order's file is removed when that is so."""
        self._write_whole(_ORDER, json.dumps(dataclasses.asdict(order)))
        for _ in attempts(START_SECONDS, longest_pause=0.01):
            if not ((self.folder / _ORDER).exists() and self.alive()):
                break
        reply = self.folder / _REPLY
        problem = reply.read_text() if reply.exists() else "its keeper does not answer"
        reply.unlink(missing_ok=True)
        if problem:
            raise Broken(f"a part of the cluster did not {'start' if order.running else 'stop'}: {problem}")

    def take_order(self, obey: Callable[[Order], None]) -> None:
        """Called by the keeper itself. Carries out the order that is waiting, if there is one."""
        if (file := self.folder / _ORDER).exists():
            try:
                obey(Order(**json.loads(file.read_text())))
                self._write_whole(_REPLY, "")
            except (QuotaspecError, OSError) as error:
                self._write_whole(_REPLY, str(error))
            file.unlink()

    def stop(self) -> None:
        for _ in attempts(STOP_SECONDS, longest_pause=0.01):
            if not self.alive():
                break
            if pid := self._pid():  # a keeper that has only just been launched has not noted it yet
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
        self.remove_remains()

    def remove_remains(self) -> None:
        """Remove what a keeper that is no longer alive has left. The folder stays only while something else does."""
        if not self.alive() and self._kill_servers():
            self.remove_folder()

    def remove_folder(self) -> None:
        """With the container, if there is one. If its engine is out of reach, only the note of it is kept."""
        note = self.folder / ENGINE_NOTE
        if note.exists():
            from quotaspec.clusters import engine  # slow to import, and seldom needed

            if not engine.remove_container_of(self.folder):
                for path in set(self.folder.glob("*")) - {note}:
                    path.unlink(missing_ok=True)
                return
        shutil.rmtree(self.folder, ignore_errors=True)

    def note_pid(self) -> None:
        """Called by the keeper itself, before it starts anything."""
        (self.folder / "machine").write_text(_process_table())
        self._write_whole("pid", str(os.getpid()))

    def publish(self, outcome: Handle | QuotaspecError) -> None:
        """Called by the keeper itself, with how the start went."""
        state: Json
        if isinstance(outcome, Handle):
            state = {"handle": dataclasses.asdict(outcome)}
        else:
            state = {"error": str(outcome), "unknown_gate": isinstance(outcome, UnknownGate)}
        self._write_whole("state.json", json.dumps(state))

    def _write_whole(self, name: str, text: str) -> None:
        part = self.folder / f"{name}.part"
        part.write_text(text)
        part.rename(self.folder / name)

    def _pid(self) -> int | None:
        """None also if the number is another machine's or container's, with which we share the folder."""
        try:
            pid = int((self.folder / "pid").read_text())
            return pid if (self.folder / "machine").read_text() == _process_table() else None
        except FileNotFoundError:
            return None

    def _kill_servers(self) -> bool:
        """Whether none is left."""
        lock = self.folder / SERVERS_LOCK
        # They are in the keeper's process group. While one of them lives, no other process is given that number.
        if locks.is_held(lock) and (group := self._pid()):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
            return any(not locks.is_held(lock) for _ in attempts(5, longest_pause=0.01))
        return not locks.is_held(lock)


def _process_table() -> str:
    """Tells apart the places in which a process number means different things."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink()}" if namespace.exists() else ""
