"""The checks of an audit."""

import enum


class Check(enum.StrEnum):
    USAGE_WRONG = "usage-wrong"
    NOT_COUNTED = "not-counted"
    DEAD_KEY = "dead-key"
    CANNOT_RESTART = "cannot-restart"
    CANNOT_ROLL_OUT = "cannot-roll-out"
    CANNOT_SCALE = "cannot-scale"

    @property
    def may_be_lag(self) -> bool:
        """Whether a healthy controller shows the same for a moment."""
        return self in (Check.USAGE_WRONG, Check.NOT_COUNTED)
