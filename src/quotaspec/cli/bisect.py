"""quotaspec bisect: the releases between which a scenario's outcome changes, and the tags that say so."""

import argparse
import itertools

from packaging.version import Version

from quotaspec.cli.series import Series
from quotaspec.clusters import packages
from quotaspec.model.releases import minor
from quotaspec.model.results import Exit, Verdict
from quotaspec.model.text import printable

Outcomes = dict[Version, bool]  # whether the scenario holds, on each release that could tell


def bisect(options: argparse.Namespace) -> int:
    series = Series(options)
    outcomes: dict[str, Outcomes] = {case.full_name: {} for case in series.cases}
    unseen: dict[str, list[Version]] = {name: [] for name in outcomes}  # where a known race did not show
    tried: set[Version] = set()
    problems: list[str] = []

    def attempt(releases: list[str]) -> None:
        for release, run in series.run_each(releases).items():
            tried.add(Version(run.scenarios[0].kubernetes if run.scenarios else release))
            problems.extend(f"{release}: {problem}" for problem in run.problems)
            problems.extend(
                f"{release}: {result.full_name} broke: {result.message}" for result in run.having(Verdict.BROKEN)
            )
            for result in run.scenarios:
                if result.holds is not None:
                    outcomes[result.full_name][Version(result.kubernetes)] = result.holds
                elif result.verdict is Verdict.NOT_SHOWN:
                    unseen[result.full_name].append(Version(result.kubernetes))

    # Every minor release is tried, since halving alone would miss a bug that comes and goes again.
    attempt(series.releases())
    available = packages.available_releases()
    while between := _untried_between(outcomes, [each for each in available if each not in tried]):
        attempt([str(between[len(between) // 2])])

    tries = {case.full_name: case.tags.tries for case in series.cases}
    for name, seen in outcomes.items():
        lines = describe(seen, available) if seen or not unseen[name] else []
        lines += describe_race(seen, unseen[name], tries[name])
        print(printable("\n".join(["", name, *(f"  {line}" for line in lines)])))
    print(printable("\n".join(["", *problems])))
    return Exit.WRONG if problems else Exit.WELL if any(outcomes.values()) else Exit.BAD_USAGE


def _changes(seen: Outcomes) -> list[tuple[Version, Version]]:
    return [(old, new) for old, new in itertools.pairwise(sorted(seen)) if seen[old] != seen[new]]


def _untried_between(outcomes: dict[str, Outcomes], untried: list[Version]) -> list[Version]:
    gaps = ([each for each in untried if old < each < new] for seen in outcomes.values() for old, new in _changes(seen))
    return next(filter(None, gaps), [])


def describe_race(seen: Outcomes, unseen: list[Version], tries: int) -> list[str]:
    lines = [f"good means only that none of {tries} tries went wrong"] if tries and any(seen.values()) else []
    if unseen:
        lines.append(f"the race did not show, which proves nothing, on: {', '.join(map(str, sorted(unseen)))}")
    return lines


def describe(seen: Outcomes, available: list[Version]) -> list[str]:
    if not seen:
        return ["It was skipped or broke on every release."]
    word = {True: "good", False: "bad"}
    oldest, newest = min(seen), max(seen)
    lines = [] if _changes(seen) else [f"{word[seen[oldest]]} on every release tried, from {oldest} to {newest}"]
    bounds = [] if seen[oldest] else [minor(oldest)]
    for old, new in _changes(seen):
        same_minor = old.minor == new.minor
        bounds.append(str(new) if same_minor else minor(new))
        old_name, new_name = (str(old), str(new)) if same_minor else (minor(old), minor(new))
        lines.append(f"{old_name} {word[seen[old]]}, {new_name} {word[seen[new]]} (tried {old} and {new})")
        gap = [f"1.{number}" for number in range(old.minor + 1, new.minor)]
        gap += [f"{minor(new)}.{patch}" for patch in range(old.micro + 1 if same_minor else 0, new.micro)]
        silent = [name for name in gap if any(name in (str(each), minor(each)) for each in available)]
        if absent := [name for name in gap if name not in silent]:
            lines.append(f"  not available in between: {', '.join(absent)}")
        if silent:
            lines.append(f"  no verdict in between: {', '.join(silent)}")
    ranges = [
        f">={start}" + (f",<{end}" if end else "") for start, end in itertools.zip_longest(bounds[::2], bounds[1::2])
    ]
    return [*lines, f"tag: {' '.join(f'@broken-in:{each}' for each in ranges) or 'none needed'}"]
