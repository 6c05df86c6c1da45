"""The private folder of each run, and the removal of those whose run is over."""

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO

from quotaspec.clusters import locks
from quotaspec.clusters.keeper import Keeper

OWNER_LOCK = "owner.lock"
KEEPER_PREFIX = "cluster-"
_PREFIX = "quotaspec-"
_MARK = "made-by-quotaspec"


def create() -> tuple[Path, BinaryIO]:
    """A new folder, and the open file that shows it to be in use."""
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    lock = locks.hold(folder / OWNER_LOCK)
    (folder / _MARK).touch()  # only now, or another run could find the folder unlocked and take it for abandoned
    return folder, lock


def keepers(folder: Path) -> list[Keeper]:
    return [Keeper(each) for each in folder.glob(f"{KEEPER_PREFIX}*")]


def remove_if_abandoned(folder: Path) -> None:
    """A keeper that is still leaving keeps the folder, and calls this again as its last act."""
    if locks.is_held(folder / OWNER_LOCK):
        return
    with contextlib.suppress(FileNotFoundError):  # another process is doing the same
        for keeper in keepers(folder):
            keeper.remove_remains()
        if not keepers(folder):
            shutil.rmtree(folder, ignore_errors=True)


def remove_all_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):  # what is wrong with an old folder must not stop this run
            if _is_ours(folder):
                remove_if_abandoned(folder)


def _is_ours(folder: Path) -> bool:
    # Windows gives each user a temporary folder of their own.
    same_user = sys.platform == "win32" or folder.lstat().st_uid == os.getuid()
    return same_user and not folder.is_symlink() and (folder / _MARK).exists()
