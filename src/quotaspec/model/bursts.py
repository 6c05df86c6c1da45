"""The answers to many requests that were sent at once."""

import enum
from collections import Counter
from dataclasses import dataclass

from quotaspec.model.answer import Answer, Cause


class Fate(enum.StrEnum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    IN_CONFLICT = "in conflict"  # admission lost the race to charge a quota


def fate_of(answer: Answer) -> Fate | None:
    """None for an answer that tells nothing about policy, such as a 5xx."""
    if answer.cause is Cause.QUOTA_CONFLICT:
        return Fate.IN_CONFLICT
    return Fate.ACCEPTED if answer.accepted else Fate.REFUSED if answer.refused else None


@dataclass(frozen=True)
class Burst:
    answers: list[Answer]

    def having(self, *fates: Fate) -> list[Answer]:
        return [answer for answer in self.answers if fate_of(answer) in fates]

    @property
    def tally(self) -> str:
        counts = Counter(map(fate_of, self.answers))
        return f"Of {len(self.answers)} requests: {', '.join(f'{counts[fate]} {fate}' for fate in Fate)}."

    def __str__(self) -> str:
        """With the server's words for each way in which it turned requests down."""
        examples = (self.having(fate)[:1] for fate in (Fate.REFUSED, Fate.IN_CONFLICT))
        return "\n".join([self.tally, *(f"  {answer}" for example in examples for answer in example)])
