"""Warning events. One counts only if it came, or came again, after the last write to its object or to a policy."""

from quotaspec.model.fields import Json
from quotaspec.model.text import clause_differences, says
from quotaspec.scenario.events import repeats
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import KindName, Text
from quotaspec.steps.sentences import then
from quotaspec.steps.tables import Reasons


@then('{kind} "{name}" has a Warning event "{reason}" containing "{text}"')
def has_event(project: Project, kind: KindName, name: str, reason: str, text: Text) -> None:
    """Wait for the event. The text is matched like that of a refusal."""
    project.wait_for_warnings(kind, name, reason, lambda events: any(says(_text(each), text) for each in events))


@then('{kind} "{name}" has a Warning event "{reason}" for just these reasons:')
def has_event_for(project: Project, kind: KindName, name: str, reason: str, datatable: Reasons) -> None:
    """Wait for an event with these clauses and no others. Column: reason."""

    def good(events: list[Json]) -> bool:
        return any(not clause_differences(_text(each), datatable) for each in events)

    project.wait_for_warnings(kind, name, reason, good)


@then('{kind} "{name}" has one Warning event "{reason}" that counts the repeats')
def has_one_event(project: Project, kind: KindName, name: str, reason: str) -> None:
    """Wait until the event has recurred, and is still a single object."""
    project.wait_for_warnings(kind, name, reason, lambda events: len(events) == 1 and repeats(events[0]) > 1)


def _text(event: Json) -> str:
    return str(event.get("message", ""))
