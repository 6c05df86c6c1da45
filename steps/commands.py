"""kubectl and oc. A command runs in the scenario's project with no shell, and cannot choose another project or user."""

from typing import Annotated

from quotaspec.inputs.command_lines import Command, read_command
from quotaspec.model.errors import Mismatch, Slip
from quotaspec.model.text import says
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Text
from quotaspec.steps.sentences import Reader, then, when


def _expect(project: Project, text: str, *, succeeded: bool) -> None:
    answer = project.outcome()
    if answer.method != "RUN":
        raise Slip("the last When step ran no command")
    if answer.accepted != succeeded or not says(answer.message, text):
        ending = "succeeded" if answer.accepted else "failed"
        seen = f"The command {ending}, and printed:\n{answer.message}"
        raise Mismatch(f"expected: {text}\n{seen}", seen=seen)


@when('I run "{command}"')
def run_command(project: Project, command: Annotated[Command, Reader(read_command, ".+")]) -> None:
    """Run kubectl or oc. A failure that is no refusal by the server makes the scenario broken."""
    project.run(command)


@then('the command prints "{text}"')
def prints(project: Project, text: Text) -> None:
    """It exited with 0, and its output contains the text. Runs of white space count as one space."""
    _expect(project, text, succeeded=True)


@then('the command fails with "{text}"')
def fails(project: Project, text: Text) -> None:
    """It exited with another status, and its output contains the text."""
    _expect(project, text, succeeded=False)
