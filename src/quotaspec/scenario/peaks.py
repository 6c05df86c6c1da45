"""The most that a quota's objects have come to at any one moment, from a watch on the objects themselves."""

from fractions import Fraction
from typing import NamedTuple

from quotaspec.kube.discovery import Kind
from quotaspec.kube.history import History
from quotaspec.kube.waiting import Subject
from quotaspec.model.errors import Slip
from quotaspec.model.fields import Json, name_of
from quotaspec.model.kinds import QUOTAS
from quotaspec.scenario.charges import Charges
from quotaspec.scenario.project import Project


class Peak(NamedTuple):
    amount: Fraction
    objects: str  # that there were then, such as "11 pods"


class QuotaWatch:
    """It begins at once. Close it after use."""

    def __init__(self, project: Project, name: str) -> None:
        self._project, self._namespace = project, project.current
        self.quota = project.get(QUOTAS, name)
        self._charges = Charges(project, self.quota)
        self._steps_before = len(project.record.steps)
        self._histories: dict[Kind, History] = {}

    def begin(self) -> None:
        for kind in self._charges.keys:
            self._histories[kind] = History(self._project.cluster.api, Subject(kind, self._namespace))

    def close(self) -> None:
        for history in self._histories.values():
            history.close()
        self._charges.close()

    def peaks(self) -> dict[str, Peak]:
        """For each counted key, from the beginning until the workloads are at rest."""
        if len(self._project.record.steps) == self._steps_before + 1:
            raise Slip("the watch has only just begun, and has seen nothing: put it before what it is about")
        now = self._project.get(QUOTAS, name_of(self.quota))  # which waits for the controllers
        if _identity(now) != _identity(self.quota):
            raise Slip(f'quota "{name_of(now)}" has changed since the watch began: watch it again after the change')
        peaks: dict[str, Peak] = {}
        for kind, history in self._histories.items():
            for items in history.states(self._project.timeout):
                # Only a new object raises the total, so its birth is the moment that matters.
                at = max((each["metadata"]["creationTimestamp"] for each in items), default="")
                for key, amount in self._charges.total(kind, items, at).items():
                    if key not in peaks or amount > peaks[key].amount:
                        peaks[key] = Peak(amount, f"{len(items)} {kind.plural}")
        return peaks


def _identity(quota: Json) -> object:
    return quota["metadata"]["uid"], quota["spec"]
