"""The built-in suite."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
BUILT_IN = "built-in"  # as a path, all of it


def display(path: Path) -> str:
    """How a feature file is named in results. A built-in one has the same name wherever it is installed."""
    for root, prefix in ((FOLDER, "features"), (Path.cwd().resolve(), "")):
        if path.resolve().is_relative_to(root):
            return (prefix / path.resolve().relative_to(root)).as_posix()
    return str(path.resolve())


def locate(name: str, folder: Path) -> Path:
    """The file or folder that a user means: their own, or else the built-in one of that name."""
    path = Path(name)
    if (folder / path).exists():
        return folder / path
    if path.parts[:1] == ("features",):
        built_in = FOLDER.joinpath(*path.parts[1:])
        moved = FOLDER / "behaviour" / path.name  # as a report does that turns out to be by design
        return moved if path.parent == Path("features/bugs") and not built_in.exists() else built_in
    return FOLDER if name == BUILT_IN else folder / path
