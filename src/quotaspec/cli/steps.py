"""quotaspec steps: the sentences, each with its shortest use in the feature files. So every example runs."""

import argparse
import inspect
import re
import sys
import textwrap
from dataclasses import dataclass, field
from typing import Any

from quotaspec import features
from quotaspec.cli.pytest_call import Collected, root
from quotaspec.model.errors import BadInput

# kubectl's words for what the sentences call otherwise.
_OUR_WORDS = {"pvc": "claim", "persistentvolumeclaim": "claim", "namespace": "project", "resourcequota": "quota"}


@dataclass
class Entry:
    function: Any
    sentences: list[str] = field(default_factory=list)
    example: str = ""

    @property
    def purpose(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())


def entries() -> list[Entry]:
    own = [path for path in (root() / "conftest.py", root() / "features") if path.exists()]
    collected = Collected(
        ["--slow", "--tags=", *dict.fromkeys(str(path.resolve()) for path in (features.FOLDER, *own))]
    )

    from quotaspec.fixtures.cases import step_lines
    from quotaspec.fixtures.compat import all_definitions
    from quotaspec.fixtures.definitions import spoken
    from quotaspec.fixtures.item import ScenarioItem

    found: dict[Any, Entry] = {}
    for definition in all_definitions():
        function = inspect.unwrap(definition.step_func)
        entry = found.setdefault(function, Entry(function))
        # An action is listed as a When step, though it can also follow Given.
        twin = "Given " + spoken(definition).partition(" ")[2]
        entry.sentences = [*(each for each in entry.sentences if each != twin), spoken(definition)]
    for item in collected.items:
        for step in item.case.scenario.steps if isinstance(item, ScenarioItem) else ():
            definition = item.parent.definitions.find(step.type, step.name)  # type: ignore[union-attr]
            entry = found[inspect.unwrap(definition.step_func)]
            example = "\n".join(step_lines(step))
            if step.keyword.strip() != "But":
                example = example.replace(step.keyword.strip(), step.type.title(), 1)
            entry.example = min(filter(None, [entry.example, example]), key=len)
    return list(found.values())


def steps(options: argparse.Namespace) -> int:
    word = options.word.lower().replace(" ", "")
    word = _OUR_WORDS.get(word.removesuffix("s"), word.removesuffix("s"))
    chosen = [
        entry for entry in entries() if word in "|".join([*entry.sentences, entry.purpose]).lower().replace(" ", "")
    ]
    if not chosen:
        raise BadInput(f'no sentence mentions "{options.word}"')
    subjects: dict[str, list[Entry]] = {}
    for entry in chosen:
        subjects.setdefault(entry.function.__module__, []).append(entry)
    if options.markdown:
        print("# Sentences\n\nWritten by `quotaspec steps --markdown`. Each example is a step of the built-in suite.")
        print('A When sentence that does not start with "I create a" can also follow Given, where it must succeed.')
    for module, members in subjects.items():
        print((_markdown if options.markdown else _plain)(module.rpartition(".")[2], _about(module), members))
    return 0


def _about(module: str) -> str:
    from quotaspec.steps.traits import PHRASES

    about = " ".join((inspect.getdoc(sys.modules.get(module)) or "").split()) if module in sys.modules else ""
    return about + (f" {'; '.join(PHRASES)}." if module == "quotaspec.steps.pods" else "")


def _plain(subject: str, about: str, members: list[Entry]) -> str:
    parts = [textwrap.fill(f"== {subject}: {about}", 116, subsequent_indent="   ")]
    for entry in members:
        example = textwrap.indent(entry.example, "        ")
        parts.append("\n".join(filter(str.strip, [*entry.sentences, f"    {entry.purpose}", example])))
    return "\n\n".join(parts) + "\n"


def _markdown(subject: str, about: str, members: list[Entry]) -> str:
    parts = [f"\n## {subject.title().replace('Openshift', 'OpenShift')}", _prose(about)]
    for entry in members:
        parts.append("<br>".join(f"**`{sentence}`**" for sentence in entry.sentences) + f"<br>{_prose(entry.purpose)}")
        parts += [f"```gherkin\n{entry.example}\n```"] if entry.example else []
    return "\n\n".join(parts)


def _prose(text: str) -> str:
    return re.sub(r"\$\{namespace\}[\w-]*", r"`\g<0>`", text)
