"""The answer to the last When step. A 401, 404, 429 or 5xx is no refusal: it makes the scenario broken."""

from quotaspec.model.answer import Answer, Cause
from quotaspec.model.errors import Mismatch, Slip
from quotaspec.model.text import clause_differences, contains, says
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Text
from quotaspec.steps.sentences import then
from quotaspec.steps.tables import Reasons


def _seen(answer: Answer) -> str:
    return "The request was accepted." if answer.accepted else f"The request got {answer}"


def _refusal(project: Project, *, bad_quantity_counts: bool = False) -> Answer:
    answer = project.outcome()
    if answer.cause is Cause.BAD_QUANTITY and not bad_quantity_counts:
        raise Slip(f"the server could not read a quantity; if that is the point, expect its text: {answer}")
    if not (answer.refused or answer.cause is Cause.BAD_QUANTITY):
        lines = [f"Expected a refusal by admission or validation. {_seen(answer)}", *project.unenforced()]
        raise Mismatch("\n\n".join(lines), seen=_seen(answer))
    return answer


def _wrong_words(expected: str, message: str) -> Mismatch:
    return Mismatch(f"expected: {expected}\nrefusal:  {message}", seen=message)


@then("the request is accepted")
def accepted(project: Project) -> None:
    """The server said yes."""
    answer = project.outcome()
    if answer.cause is Cause.BAD_QUANTITY:
        answer.require()
    if not answer.accepted:
        raise Mismatch(_seen(answer))


@then("the request is refused")
def refused(project: Project) -> None:
    """A policy said no, or the field cannot be changed. For an object that is invalid, use the next sentence."""
    answer = _refusal(project)
    if answer.cause in (Cause.INVALID, Cause.MISSING_REFERENCE):
        raise Slip(
            f"the object is invalid, which is no policy at work; if that is the point, expect its text: {answer}"
        )


@then('the request is refused with "{text}"')
def refused_with(project: Project, text: Text) -> None:
    """The refusal contains the text. Words and names match whole, quantities by value, a [list] in any order."""
    message = _refusal(project, bad_quantity_counts="quantit" in text).message
    if not says(message, text):
        raise _wrong_words(text, message)


@then('the request is refused in the very words "{text}"')
def refused_in_words(project: Project, text: Text) -> None:
    """The refusal contains the text letter for letter, for reports about wording."""
    message = _refusal(project).message
    if not contains(message, text):
        raise _wrong_words(text, message)


@then("the request is refused for just these reasons:")
def refused_for(project: Project, datatable: Reasons) -> None:
    """Each row matches one clause of the refusal, and no clause is left over. Column: reason."""
    message = _refusal(project).message
    if wrong := clause_differences(message, datatable):
        raise Mismatch("\n".join(wrong), seen=message)


@then("the request fails because the name is taken")
def name_taken(project: Project) -> None:
    """The server said 409 AlreadyExists."""
    if (answer := project.outcome()).cause is not Cause.NAME_TAKEN:
        raise Mismatch(f"Expected 409 AlreadyExists. {_seen(answer)}")


@then("the request is denied for lack of permission")
def denied(project: Project) -> None:
    """Authorization said no, to a step sent as the project admin."""
    if (answer := project.outcome()).cause is not Cause.NO_PERMISSION:
        raise Mismatch(f"Expected a denial by authorization. {_seen(answer)}")


@then('the request is accepted with the warning "{text}"')
def warned(project: Project, text: Text) -> None:
    """The server said yes, with a Warning header that contains the text."""
    accepted(project)
    warnings = project.outcome().warnings
    if not any(says(warning, text) for warning in warnings):
        seen = f"warnings: {'; '.join(warnings) or 'none'}"
        raise Mismatch(f"expected: {text}\n{seen}", seen=seen)
