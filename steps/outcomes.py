"""The answer to the last When step. A 401, 404, 429 or 5xx is no refusal: it makes the scenario broken."""

from quotaspec.model.answer import Answer
from quotaspec.model.errors import Broken, Mismatch
from quotaspec.model.text import clause_differences, contains, says
from quotaspec.scenario.project import Project
from quotaspec.session.preflight import UNENFORCED
from quotaspec.steps.arguments import Text
from quotaspec.steps.sentences import then
from quotaspec.steps.tables import Reasons


def _seen(answer: Answer) -> str:
    return "The request was accepted." if answer.accepted else f"The request got {answer}"


def _refusal(project: Project, *, bad_quantity_counts: bool = False) -> str:
    answer = project.outcome()
    if answer.bad_quantity and not bad_quantity_counts:
        raise Broken(f"the server could not read a quantity; if that is the point, expect its text: {answer}")
    if not (answer.refused or answer.bad_quantity):
        causes = [UNENFORCED[name] for name in UNENFORCED if name in project.cluster.barrier.unenforced]
        raise Mismatch("\n\n".join([f"Expected a refusal by admission or validation. {_seen(answer)}", *causes]))
    return answer.message


@then("the request is accepted")
def accepted(project: Project) -> None:
    """The server said yes."""
    answer = project.outcome()
    if answer.bad_quantity:
        answer.require()
    if not answer.accepted:
        raise Mismatch(_seen(answer))


@then("the request is refused")
def refused(project: Project) -> None:
    """Admission or validation said no. A slip such as a bad name passes too, so prefer the next sentence."""
    _refusal(project)


@then('the request is refused with "{text}"')
def refused_with(project: Project, text: Text) -> None:
    """The refusal contains the text. Names match whole, quantities by value, a [list] in any order."""
    message = _refusal(project, bad_quantity_counts="quantit" in text)
    if not says(message, text):
        raise Mismatch(f"expected: {text}\nrefusal:  {message}")


@then('the request is refused in the very words "{text}"')
def refused_in_words(project: Project, text: Text) -> None:
    """The refusal contains the text letter for letter, for reports about wording."""
    message = _refusal(project)
    if not contains(message, text):
        raise Mismatch(f"expected: {text}\nrefusal:  {message}")


@then("the request is refused for just these reasons:")
def refused_for(project: Project, datatable: Reasons) -> None:
    """Each row matches a clause of the refusal, and no clause is left over. Column: reason."""
    if wrong := clause_differences(_refusal(project), datatable):
        raise Mismatch("\n".join(wrong))


@then("the request fails because the name is taken")
def name_taken(project: Project) -> None:
    """The server said 409 AlreadyExists."""
    if not (answer := project.outcome()).name_taken:
        raise Mismatch(f"Expected 409 AlreadyExists. {_seen(answer)}")


@then("the request is denied for lack of permission")
def denied(project: Project) -> None:
    """Authorization said no, to a step sent as the project admin."""
    if not (answer := project.outcome()).denied:
        raise Mismatch(f"Expected a denial by authorization. {_seen(answer)}")


@then('the request is accepted with the warning "{text}"')
def warned(project: Project, text: Text) -> None:
    """The server said yes, with a Warning header that contains the text."""
    accepted(project)
    warnings = project.outcome().warnings
    if not any(says(warning, text) for warning in warnings):
        raise Mismatch(f"expected: {text}\nwarnings: {'; '.join(warnings) or 'none'}")
