"""What fit finds."""

import enum
from dataclasses import dataclass, field

from quotaspec.model.fields import Json
from quotaspec.model.quantity import quantity

Amounts = dict[str, str]


class StageName(enum.StrEnum):
    INSTALL = "install"
    ROLLOUT = "rollout"
    SCALE = "scale"


class Fit(enum.StrEnum):
    FITS = "fits"
    SLOWED = "slowed"
    STUCK = "stuck"


@dataclass(frozen=True)
class Refusal:
    object: str  # such as Deployment/web
    message: str
    containers: tuple[str, ...] = ()  # those at fault, where the message does not name them
    at_fault: bool = True  # if not, it only lost the race for the last of the room


@dataclass(frozen=True)
class Allowance:
    """One key of one of the policy's quotas."""

    quota: str
    key: str
    hard: str
    needs: str | None  # None if nothing on this cluster counts the key

    @property
    def is_short(self) -> bool:
        return self.needs is not None and quantity(self.needs) > quantity(self.hard)


@dataclass(frozen=True)
class Cost:
    object: str
    pods: int
    requests: Amounts  # of all those pods


@dataclass
class Stage:
    name: StageName
    verdict: Fit | None  # None after a stage that is stuck
    needs: Amounts
    allowances: list[Allowance]
    refusals: list[Refusal]
    costs: list[Cost]
    uncounted: list[str]  # what is refused even with no quota, and so is missing from the needs
    unstated: set[str]  # the keys for which some container states no figure

    def to_json(self) -> Json:
        quotas: Json = {}
        for each in self.allowances:
            quotas.setdefault(each.quota, {})[each.key] = {"hard": each.hard, "needs": each.needs}
        return {
            "verdict": self.verdict,
            "needs": self.needs,
            "refusals": [vars(each) for each in self.refusals],
            "quotas": quotas,
            "costs": [vars(each) for each in self.costs],
            "uncounted": self.uncounted,
        }


@dataclass
class Findings:
    stages: list[Stage] = field(default_factory=list)
    not_played: dict[str, str] = field(default_factory=dict)  # each object, and why
    baseline: Amounts = field(default_factory=dict)  # what the namespace uses with no application in it

    @property
    def stuck(self) -> bool:
        return any(stage.verdict is Fit.STUCK for stage in self.stages)

    def suggestion(self) -> Amounts:
        """The smallest quota under which every stage fits. A key that would make pods state a figure is left out."""
        most = peak(*(stage.needs for stage in self.stages))
        unstated = {key for stage in self.stages for key in stage.unstated}
        grown = {key for key, amount in most.items() if quantity(amount) > quantity(self.baseline.get(key, 0))}
        return {key: amount for key, amount in most.items() if key in grown - unstated}

    def to_json(self) -> Json:
        return {
            "stages": {stage.name: stage.to_json() for stage in self.stages},
            "not_played": [{"object": name, "reason": reason} for name, reason in self.not_played.items()],
        }


def peak(*readings: Amounts) -> Amounts:
    keys = dict.fromkeys(key for reading in readings for key in reading)
    return {key: max((reading[key] for reading in readings if key in reading), key=quantity) for key in keys}
