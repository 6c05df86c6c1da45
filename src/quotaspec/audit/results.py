"""What an audit finds."""

from dataclasses import dataclass, field

from quotaspec.model.checks import Check
from quotaspec.model.errors import QuotaspecError
from quotaspec.model.fields import Json


@dataclass(frozen=True, order=True)
class Finding:
    """Two are equal if they are about the same thing, whatever their figures."""

    namespace: str  # empty for what is wrong with a cluster quota as a whole
    object: str
    check: Check
    key: str = ""  # of the quota, if it is about one
    message: str = field(default="", compare=False)
    advice: str = field(default="", compare=False)
    version: str = field(default="", compare=False)  # of the quota: while this changes, the controller is at work
    accepted: str = field(default="", compare=False)  # the team's reason

    @property
    def title(self) -> str:
        return f"{self.check} {self.object} {self.key}".rstrip()

    def to_json(self) -> Json:
        return {name: value for name, value in vars(self).items() if name != "version"}


class NotChecked(QuotaspecError):
    def __init__(self, reason: str, *, unwell: bool = False) -> None:
        super().__init__(reason)
        self.unwell = unwell


@dataclass(frozen=True, order=True)
class Gap:
    """Something that was not checked."""

    namespace: str
    reason: str
    unwell: bool = False  # the cluster failed to answer, which is no mere lack of a right

    @classmethod
    def of(cls, namespace: str, error: NotChecked) -> "Gap":
        return cls(namespace, str(error), error.unwell)


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    namespaces: list[str] = field(default_factory=list)  # those whose policies could be read
    without_policy: list[str] = field(default_factory=list)  # of those
    lost: str = ""  # why the audit ended early
