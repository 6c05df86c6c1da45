"""The built-in suite."""

import glob
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def display(path: Path) -> str:
    """How a feature file is named in results. A built-in one has the same name wherever it is installed."""
    for root, prefix in ((FOLDER, "features"), (Path.cwd().resolve(), "")):
        if path.resolve().is_relative_to(root):
            return (prefix / path.resolve().relative_to(root)).as_posix()
    return str(path.resolve())


def locate(name: str) -> Path:
    """The file or folder that a user means: their own, or else the built-in one of that name."""
    path = Path(name)
    if not path.exists() and path.parts[:1] == ("features",):
        built_in = FOLDER.joinpath(*path.parts[1:])
        # A report that turned out to be by design has moved from bugs to behaviour.
        return built_in if built_in.exists() else next(FOLDER.glob(f"*/{glob.escape(path.name)}"), built_in)
    return path
