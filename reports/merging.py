"""Several runs as one: the shards of a cluster side by side, and clusters apart."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from quotaspec.model.results import Result, Summary


def parts(runs: dict[Path, Summary]) -> Iterator[tuple[Path, Summary, dict[str, str]]]:
    """Each folder's share of the merged run, and the environments that go by another name in it."""
    taken: set[tuple[str, str]] = set()
    for folder, run in _without_copies(runs).items():
        apart = _kept_apart(run.scenarios, taken)
        taken |= _places(apart)
        pairs = zip(run.scenarios, apart, strict=True)
        renamed = {old.environment: new.environment for old, new in pairs if old != new}
        environments = {each.environment for each in apart}
        where = environments.pop() if len(environments) == 1 else folder.name
        problems = [f"{run.down[0] if run.down else where}: {each}" if len(runs) > 1 else each for each in run.problems]
        yield folder, Summary(apart, problems, run.runs, run.down), renamed


def _without_copies(runs: dict[Path, Summary]) -> dict[Path, Summary]:
    """Of folders that hold the same run, the one that holds most: a copy may be from before the run had ended."""
    seen: set[str] = set()
    wanted = []
    for folder, run in sorted(runs.items(), key=lambda pair: (-len(pair[1].runs), -len(pair[1].scenarios))):
        if not (run.runs and seen.issuperset(run.runs)):
            wanted.append(folder)
        seen.update(run.runs)
    return {folder: run for folder, run in runs.items() if folder in wanted}


def _kept_apart(results: list[Result], taken: set[tuple[str, str]]) -> list[Result]:
    """Two runs that gave one scenario a verdict were on two clusters, whatever they call them."""
    apart, number = results, 1
    while clashing := {environment for environment, _ in _places(apart) & taken}:
        number += 1
        apart = [
            dataclasses.replace(old, name=f"{old.name} ({number})") if new.environment in clashing else new
            for old, new in zip(results, apart, strict=True)
        ]
    return apart


def _places(results: list[Result]) -> set[tuple[str, str]]:
    return {(each.environment, each.full_name) for each in results}
