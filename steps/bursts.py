"""Many requests at once. None is sent again, so a conflict on a quota shows. A 5xx makes the scenario broken.

HOW_MANY is all, none, a number, "at most N" or "at least N". FATES is accepted, refused or "in conflict", or two of
these joined by "or". If any request was refused or in conflict, a Then step must name that fate.
"""

import re
from dataclasses import dataclass
from typing import Annotated

from quotaspec.model.answer import Cause
from quotaspec.model.bursts import Burst, Fate
from quotaspec.model.errors import BadInput, Mismatch, Slip
from quotaspec.model.pods import manifest
from quotaspec.model.text import says
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Objects, PlainKinds, Text
from quotaspec.steps.sentences import Reader, then, when
from quotaspec.steps.traits import Traits, with_own_names


@dataclass(frozen=True)
class Share:
    """Some of a burst's requests."""

    words: str

    def check(self, count: int, burst: Burst) -> None:
        total = len(burst.answers)
        bound, _, figure = {"all": str(total), "none": "0"}.get(self.words, self.words).rpartition(" ")
        least, most = 0 if bound == "at most" else int(figure), total if bound == "at least" else int(figure)
        if least == 0 and most >= total:
            raise Slip(f'"{self.words}" of {total} requests would always hold')
        if not least <= count <= most:
            raise Mismatch("\n\n".join([str(burst), f"That is {count}, and not {self.words}."]), seen=str(burst))


def _share(text: str) -> Share:
    if re.fullmatch(r"at\s+least\s+0+", text):
        raise BadInput('"at least 0" would always hold: give a number above 0')
    return Share(" ".join(text.split()))


def _fates(text: str) -> list[Fate]:
    return [Fate(each) for each in " ".join(text.split()).split(" or ")]


def _up_to(most: int, what: str) -> Reader:
    def read(text: str) -> int:
        if not 1 <= int(text) <= most:
            raise BadInput(f"give from 1 to {most} {what}")
        return int(text)

    return Reader(read, r"[0-9]{1,9}")


_FATE = r"(?:accepted|refused|in\s+conflict)"
Copies = Annotated[int, _up_to(10_000, "objects")]
Clients = Annotated[int, _up_to(200, "clients")]
HowMany = Annotated[Share, Reader(_share, r"all|none|(?:at\s+(?:most|least)\s+)?[0-9]{1,9}")]
Fates = Annotated[list[Fate], Reader(_fates, rf"{_FATE}(?:\s+or\s+{_FATE})?")]


@when("{n} client(s) create(s) {count} {kind} at once")
def plain_objects(project: Project, n: Clients, count: Copies, kind: PlainKinds) -> None:
    """COUNT in all, of an empty kind such as secrets or config maps. They are called burst-1, burst-2 and so on."""
    project.bursts.create([manifest(kind, "burst")], count, n)


@when("{n} client(s) create(s) {count} pods at once, each with {traits}")
def pods(project: Project, n: Clients, count: Copies, traits: Traits) -> None:
    """The same, for pods."""
    project.bursts.create([manifest("pods", "burst", spec=with_own_names(project, traits))], count, n)


@when("{n} client(s) create(s) {count} copies at once of:")
def copies(project: Project, n: Clients, count: Copies, docstring: Objects) -> None:
    """COUNT of each document, with -1, -2 and so on after its name."""
    project.bursts.create(project.workbench.adopt(docstring), count, n, strict=True)


@then("{how_many} of the requests are {fates}")
def met_fate(project: Project, how_many: HowMany, fates: Fates) -> None:
    """Of the last burst. For objects that are invalid, use the next sentence."""
    burst = project.bursts.outcome(*fates)
    answers = burst.having(*fates)
    if invalid := [each for each in answers if each.cause in (Cause.INVALID, Cause.MISSING_REFERENCE)]:
        raise Slip(
            f"an object is invalid, which is no policy at work; if that is the point, expect its text: {invalid[0]}"
        )
    how_many.check(len(answers), burst)


@then('{how_many} of the requests are refused with "{text}"')
def refused_with(project: Project, how_many: HowMany, text: Text) -> None:
    """So many were refused, and each refusal contains the text."""
    burst = project.bursts.outcome(Fate.REFUSED)
    refusals = burst.having(Fate.REFUSED)
    how_many.check(len(refusals), burst)
    if others := [each.message for each in refusals if not says(each.message, text)]:
        raise Mismatch(f"expected: {text}\nrefusal:  {others[0]}", seen=others[0])
