"""Warning events."""

from collections.abc import Callable

from quotaspec.model.fields import Json, dig
from quotaspec.model.text import clause_differences, says
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import KindName, Text
from quotaspec.steps.sentences import then
from quotaspec.steps.tables import Reasons


def _await_warnings(project: Project, kind: str, name: str, reason: str, good: Callable[[list[Json]], bool]) -> None:
    found = project.cluster.kinds[kind]
    subject = (found.kind, project.real_name(found, name))

    def check(events: list[Json]) -> str | None:
        about = [
            each for each in events if tuple(dig(each, "involvedObject", key) for key in ("kind", "name")) == subject
        ]
        if good([each for each in about if each.get("type") == "Warning" and each.get("reason") == reason]):
            return None
        if not events:
            return "The project has no events at all: does the cluster store them, and are its controllers running?"
        lines = [f"  {each.get('type')} {each.get('reason')}: {each.get('message')}" for each in about[-5:]]
        return "\n".join([f'The last events of {found.kind} "{name}":', *(lines or ["  none"])])

    project.wait_for_all("events", check)


@then('{kind} "{name}" has a Warning event "{reason}" containing "{text}"')
def has_event(project: Project, kind: KindName, name: str, reason: str, text: Text) -> None:
    """Wait for the event. The text is matched like that of a refusal."""
    _await_warnings(project, kind, name, reason, lambda events: any(says(_text(each), text) for each in events))


@then('{kind} "{name}" has a Warning event "{reason}" for just these reasons:')
def has_event_for(project: Project, kind: KindName, name: str, reason: str, datatable: Reasons) -> None:
    """Wait for an event with these clauses and no others. Column: reason."""

    def good(events: list[Json]) -> bool:
        return any(not clause_differences(_text(each), datatable) for each in events)

    _await_warnings(project, kind, name, reason, good)


@then('{kind} "{name}" has one Warning event "{reason}" that counts the repeats')
def has_one_event(project: Project, kind: KindName, name: str, reason: str) -> None:
    """Wait until the event has recurred, and is still a single object."""
    _await_warnings(project, kind, name, reason, lambda events: len(events) == 1 and events[0].get("count", 1) > 1)


def _text(event: Json) -> str:
    return str(event.get("message", ""))
