"""Known bugs. On a release inside @broken-in, one step may fail, and in one way."""

from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Text
from quotaspec.steps.sentences import then


@then('with the bug it fails with "{text}"')
def symptom(project: Project, text: Text) -> None:
    """Written with But, under the step that shows the bug. TEXT is part of what that step then sees."""
    project.note("This names the symptom of a known bug, which the step above did not show.")
