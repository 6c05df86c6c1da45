"""A test of the suite itself: make each Then step wrong in every way of mutations.py, and see that none passes.

A first run shows which steps pass unchanged, with the same timeout, and notes the state before each write. A second
runs one scenario for each mutant, which must stop at the mutated step.
"""

import argparse
import collections
import hashlib
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mutations import Mutations, Step, as_it_was, spoiling_steps, subject_of, written_mutations

from quotaspec.cli.pytest_call import checked_cases
from quotaspec.fixtures.cases import Case
from quotaspec.inputs.places import Place
from quotaspec.model.releases import DEFAULT
from quotaspec.model.results import Phase, Result, Verdict
from quotaspec.reports.storage import load_summary

_NO_WRITE = re.compile(r"I work in project|the next .* is called|I dry-run")
_FILE = re.compile(r'the (?:objects|policy|application|values) in "([^"]+)"')
_UNSETTLED = re.compile(r"controllers had not finished|did not recount|that are gone: ")


@dataclass(frozen=True)
class Scenario:
    tags: tuple[str, ...]
    steps: tuple[Step, ...]

    @classmethod
    def of(cls, case: Case) -> "Scenario":
        """Without its known bug, and able to run from any folder."""
        steps = []
        for step in case.scenario.steps:
            text, yaml = step.name, step.docstring
            for file in _FILE.findall(text):
                text, yaml = text.replace(f'"{file}"', f'"{case.path.parent / file}"'), None
            table = tuple(map(tuple, step.datatable.raw())) if step.datatable else ()
            if not text.startswith("with the bug it fails with"):
                steps.append(Step(step.type, text, table, yaml))
        return cls(tuple(name for name in case.tags.names if not name.startswith("broken-in:")), tuple(steps))

    @property
    def name(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]

    @property
    def lines(self) -> list[str]:
        tags = " ".join(f"@{tag}" for tag in self.tags)
        return [tags, f"Scenario: {self.name}", *(line for step in self.steps for line in step.lines)]

    def cut_off(self, at: int, *last: Step) -> "Scenario":
        return replace(self, steps=(*self.steps[:at], *last))


@dataclass(frozen=True)
class Ending:
    result: Result
    steps_held: int


@dataclass(frozen=True)
class Mutant:
    kind: str
    origin: str
    scenario: Scenario

    def is_caught(self, ending: Ending) -> bool:
        stopped = ending.result.verdict in (Verdict.FAILED, Verdict.BROKEN) and ending.result.phase == Phase.THEN
        return stopped and ending.steps_held == len(self.scenario.steps) - 1


def run(scenarios: list[Scenario], folder: Path, arguments: list[str]) -> dict[Scenario, Ending]:
    lines, starts = ["Feature: Mutants"], {}
    for scenario in dict.fromkeys(scenarios):
        starts[scenario] = len(lines)
        lines += scenario.lines
    (folder / "all.feature").write_text("\n".join(lines) + "\n")
    shutil.rmtree(folder / "out", ignore_errors=True)
    command = [sys.executable, "-m", "quotaspec", "run", "all.feature", "--no-html", "--out=out", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    summary = load_summary(folder / "out") if (folder / "out" / "summary.json").exists() else None
    if not summary or summary.problems or len(summary.scenarios) < len(starts):
        raise SystemExit(f"The run did not give every verdict:\n{(done.stdout + done.stderr)[-4000:]}")
    results = {result.scenario: result for result in summary.scenarios}
    return {scenario: _ending(scenario, results[scenario.name], start) for scenario, start in starts.items()}


def _ending(scenario: Scenario, result: Result, start: int) -> Ending:
    if result.verdict is Verdict.PASSED:
        return Ending(result, len(scenario.steps))
    first_lines = [start + len(scenario.cut_off(at).lines) + 1 for at in range(len(scenario.steps))]
    stopped_at_a_step = result.verdict in (Verdict.FAILED, Verdict.BROKEN) and result.step_line in first_lines
    return Ending(result, first_lines.index(result.step_line) if stopped_at_a_step else 0)


def _writes(scenario: Scenario) -> list[int]:
    steps = enumerate(scenario.steps)
    return [at for at, step in steps if step.phase != Phase.THEN and not _NO_WRITE.match(step.text)]


def _note_file(scenario: Scenario, before: int, subject: tuple[str, str]) -> str:
    return f"{scenario.name}-{before}-{hashlib.sha256(repr(subject).encode()).hexdigest()[:8]}.json"


def with_notes(scenario: Scenario) -> Scenario | None:
    """The scenario, noting before each write the objects that its later steps are about."""
    subjects = {
        at: each for at, step in enumerate(scenario.steps) if step.phase == Phase.THEN and (each := subject_of(step))
    }
    if not subjects:
        return None
    steps, writes = [], _writes(scenario)
    for at, step in enumerate(scenario.steps[: max(subjects) + 1]):
        for kind, name in sorted({each for later, each in subjects.items() if later > at and at in writes}):
            what = f'{kind} called "{name}" is' if name else f"all {kind} are"
            steps.append(Step(Phase.THEN, f'{what} noted in "{_note_file(scenario, at, (kind, name))}"'))
        steps.append(step)
    return replace(scenario, steps=tuple(steps))


def _earlier_states(scenario: Scenario, at: int, folder: Path) -> Mutations:
    """The step as it was true before the last write that changed what it is about."""
    step, subject = scenario.steps[at], subject_of(scenario.steps[at])
    writes = [each for each in _writes(scenario) if each < at]
    for write in reversed(writes):
        if not subject or not (file := folder / _note_file(scenario, write, subject)).exists():
            return
        if earlier := as_it_was(step, json.loads(file.read_text())):
            yield f"value from before {'the last' if write == writes[-1] else 'an earlier'} write", earlier
            return


def mutants_of(scenario: Scenario, origin: str, steps_held: int, folder: Path) -> Iterator[Mutant]:
    for at, step in enumerate(scenario.steps[:steps_held]):
        if step.phase == Phase.THEN:
            for kind, wrong in (*_earlier_states(scenario, at, folder), *written_mutations(step)):
                yield Mutant(kind, origin, scenario.cut_off(at, wrong))
            for kind, spoiling in spoiling_steps(scenario.steps[:at], step):
                yield Mutant(kind, origin, scenario.cut_off(at, spoiling, step))


def find_mutants(cases: list[Case], folder: Path, arguments: list[str]) -> list[Mutant]:
    controls = {Scenario.of(case): f"{case.file}:{case.line}" for case in cases}
    noting = {control: noted for control in controls if (noted := with_notes(control))}
    endings = run([*controls, *noting.values()], folder, arguments)
    verdicts = collections.Counter(endings[control].result.verdict.value for control in controls)
    print(f"Unchanged, and without their @broken-in tags: {dict(verdicts)}")
    mutants: dict[Scenario, Mutant] = {}
    for control, origin in controls.items():
        result = endings[control].result
        if result.wrong:
            print(f"  left out from here on: {origin}  {result.step}")
        elif control in noting and (noted := endings[noting[control]].result).step:
            print(f"  not all earlier values were noted: {origin}  {noted.step}\n{noted.message}")
        for mutant in mutants_of(control, origin, endings[control].steps_held, folder):
            mutants.setdefault(mutant.scenario, mutant)
    return list(mutants.values())


def report(mutants: list[Mutant], endings: dict[Scenario, Ending]) -> int:
    escaped = [mutant for mutant in mutants if not mutant.is_caught(endings[mutant.scenario])]
    for mutant in escaped:
        result = endings[mutant.scenario].result
        print(f"\nNOT CAUGHT: {mutant.kind}, from {mutant.origin}", *mutant.scenario.lines, sep="\n  ")
        print(f"{result.verdict}  {result.step}\n{result.message}")
    for kind, count in collections.Counter(mutant.kind for mutant in mutants).most_common():
        print(f"{count:6}  {kind}")
    unsettled = sum(bool(_UNSETTLED.search(endings[mutant.scenario].result.message)) for mutant in mutants)
    if unsettled:
        print(f"{unsettled} stopped before the controllers had finished, which shows less: try a longer --timeout")
    print(f"{len(mutants)} mutants, {len(mutants) - len(escaped)} caught at the mutated step, {len(escaped)} not")
    return int(bool(escaped) or not mutants)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="feature files or folders (default: the built-in suite)")
    parser.add_argument("--sample", type=int, metavar="N", help="run only N mutants, of N scenarios")
    parser.add_argument("--seed", type=int, default=1, help="for the sample")
    parser.add_argument("--kubeconfig", type=Path, help="use this cluster, and start none")
    parser.add_argument("--kubernetes", default=DEFAULT, help="the release of the local cluster")
    parser.add_argument("--jobs", default="8", help="many, since most mutants only wait")
    parser.add_argument("--timeout", default="4", help="how long a step waits, in the controls too")
    options = parser.parse_args()
    arguments = [f"--jobs={options.jobs}", f"--timeout={options.timeout}"]
    if options.kubeconfig:
        arguments.append(f"--kubeconfig={options.kubeconfig.absolute()}")
    else:
        arguments += ["--cluster=local", f"--kubernetes={options.kubernetes}"]
    chance = random.Random(options.seed)

    def sample(population: list) -> list:
        return chance.sample(population, min(options.sample, len(population))) if options.sample else population

    cases = checked_cases([*map(Place.read, options.paths)])
    if options.sample:  # it is to be quick, and a mutant waits out its scenario's own timeout
        cases = sample([case for case in cases if not case.tags.timeout])
    with tempfile.TemporaryDirectory(prefix="mutants-") as name:
        folder = Path(name)
        shutil.copy(Path(__file__).with_name("noting_steps.py"), folder / "conftest.py")
        mutants = sample(find_mutants(cases, folder, arguments))
        return report(mutants, run([mutant.scenario for mutant in mutants], folder, arguments) if mutants else {})


if __name__ == "__main__":
    raise SystemExit(main())
