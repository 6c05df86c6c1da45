"""Locks as signs of life: the system lets go of a process's locks however it ends, even by SIGKILL."""

from pathlib import Path
from typing import BinaryIO

from filelock import lock_descriptor


def hold(path: Path) -> BinaryIO:
    """The file, locked until it is closed here and in every child process that was handed it."""
    file = path.open("ab")
    lock_descriptor(file.fileno(), poll_interval=0.005)
    return file


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not lock_descriptor(file.fileno(), blocking=False)
    except (FileNotFoundError, NotADirectoryError):
        return False


def await_release(path: Path) -> None:
    try:
        with path.open("rb") as file:
            lock_descriptor(file.fileno(), poll_interval=0.02)
    except FileNotFoundError:
        return
