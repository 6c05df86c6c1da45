"""The answers to a scenario's requests, and the rule that nothing passes unchecked."""

from collections.abc import Iterable

from quotaspec.model.answer import Answer, Cause
from quotaspec.model.bursts import Burst, Fate, fate_of
from quotaspec.model.errors import Broken, Mismatch, Slip, Unchecked
from quotaspec.model.results import Phase

_TELLING = (Cause.NAME_TAKEN, Cause.BAD_QUANTITY)  # no refusals, but a Then step may be about them


class Outcomes:
    """In a Given step a write must be accepted. In a When step its answer is kept for a Then step to judge."""

    def __init__(self) -> None:
        self.phase = Phase.GIVEN
        self.denials_count = False  # When steps are sent as a user whose rights are under test
        self.dead_keys: dict[str, str] = {}  # each key of a quota that nothing counts, with what to say of it
        self.setback: str | None = None  # what a When step failed to do, other than by one refused request
        self._answer: Answer | None = None
        self._judged = True
        self._burst: Burst | None = None
        self._unjudged_fates: set[Fate] = set()
        self._unsettled: Mismatch | None = None

    def begin(self, phase: Phase) -> None:
        if phase is not Phase.THEN:
            self._require_judged()
        self.phase = phase

    def conclude(self, answer: Answer) -> None:
        if self.phase is not Phase.THEN:
            self._burst = None
        denied = answer.cause is Cause.NO_PERMISSION and self.denials_count
        if self.phase is not Phase.WHEN or not (answer.refused or answer.cause in _TELLING or denied):
            answer.require()
        if self.phase is Phase.WHEN and self._judged:  # of several writes in a step, the first refusal stands
            self._answer, self._judged = answer, answer.accepted
        elif self.phase is Phase.GIVEN:
            self._answer = None

    def conclude_burst(self, burst: Burst) -> None:
        for answer in burst.answers:
            if self.phase is not Phase.WHEN or fate_of(answer) is None:
                answer.require()
        self._answer, self._burst = None, burst if self.phase is Phase.WHEN else None
        self._unjudged_fates = {fate for fate in (Fate.REFUSED, Fate.IN_CONFLICT) if burst.having(fate)}

    def take_burst(self, fates: Iterable[Fate]) -> Burst:
        if self._burst is None:
            raise Slip("there are no requests to judge: put a When step that sends many at once before this one")
        self._unjudged_fates.difference_update(fates)
        return self._burst

    def leave_unjudged(self, setback: str) -> None:
        if self.phase is not Phase.WHEN:
            raise Broken(setback)
        self.setback = setback

    def take(self) -> Answer:
        if self._answer is None:
            raise Slip("there is no request to judge: put a When step before this one")
        self._judged = True
        return self._answer

    def defer(self, error: Mismatch) -> None:
        """The cluster did not catch up with a write. That may be the very bug that a Then step is about to show."""
        self._unsettled = self._unsettled or error

    def finish(self) -> None:
        self._require_judged()
        if self._unsettled:
            raise Broken(str(self._unsettled))
        if self.dead_keys:
            advice = 'If that is the point, add: quota "NAME" limits "KEY" but does not count it'
            raise Slip("\n".join([*self.dead_keys.values(), advice]))

    def _require_judged(self) -> None:
        if self.setback:
            raise Unchecked(f"No Then step looked at this: {self.setback}")
        if self._unjudged_fates:
            fates = " or ".join(sorted(self._unjudged_fates, reverse=True))
            raise Unchecked(f'No "Then ... of the requests are {fates}" looked at these. {self._burst}')
        if not self._judged:
            raise Unchecked(f'A request was turned down and no "Then the request is ..." looked at it: {self._answer}')
