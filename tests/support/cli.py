"""Using the quotaspec command as a user would, from a folder of the test's own."""

import atexit
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from quotaspec.kube.patience import attempts

CHECKOUT = Path(__file__).parents[2]
PASSING = """
    Given a quota "q" of pods=1
    When I create a pod "p" with no resources
    Then quota "q" has used pods=1
"""
FAILING = """
    When I create a pod "p" with no resources
    Then the request is refused
"""
LINGERING = """
    Given a priority class "high"
    And a quota "lingering" of pods=1
    Then quota "lingering" keeps showing for 120 seconds:
      | resource | used |
      | pods     | 0    |
"""


def feature(scenarios):
    """A feature file from titles and steps. A title may start with tags."""
    lines = ["Feature: Test"]
    for title, steps in scenarios.items():
        words = title.split()
        tags = [word for word in words if word.startswith("@")]
        lines += [" ".join(tags), f"Scenario: {' '.join(words[len(tags) :])}", textwrap.dedent(steps).strip()]
    return "\n".join(lines) + "\n"


def until(condition, seconds=60):
    for _ in attempts(seconds):
        if value := condition():
            return value
    raise AssertionError("the condition never held")


@dataclass
class Done:
    status: int
    output: str
    out: Path

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    @property
    def results(self):
        return {result["scenario"]: result for result in self.summary["scenarios"]}

    @property
    def verdicts(self):
        return {name: result["verdict"] for name, result in self.results.items()}


class Cli:
    def __init__(self, folder):
        self.folder = folder
        self.env = dict(os.environ)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, *arguments, module="quotaspec"):
        command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        atexit.register(process.kill)  # in case a test fails before it is finished
        return process

    def finish(self, process, out="reports/out"):
        output = process.communicate(timeout=600)[0]
        print(output)
        return Done(process.returncode, output, self.folder / out)

    def __call__(self, *arguments, module="quotaspec"):
        out = arguments[arguments.index("--out") + 1] if "--out" in arguments else "reports/out"
        return self.finish(self.start(*arguments, module=module), out)

    def run(self, scenarios, *arguments):
        self.write("test.feature", feature(scenarios))
        return self("run", "test.feature", "--no-html", *arguments)
