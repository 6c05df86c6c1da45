"""What a run has found wrong with a cluster as a whole. Each makes the run red, and is found once for all workers."""

from pathlib import Path

COUNTING = "counting"  # the others go by the names of the probes
NOT_COUNTING = "This cluster gives a new quota no status: is the quota controller running?"


class Ailments:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def note(self, name: str) -> None:
        (self._folder / f"ailment-{name}").touch()

    def has(self, name: str) -> bool:
        return (self._folder / f"ailment-{name}").exists()
