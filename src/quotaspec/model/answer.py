"""What the API server said, and which kind of yes or no that is.

Kubernetes gives most causes in words alone. This is the one place that reads them; everything else asks for the type.
"""

import enum
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from quotaspec.model.errors import Broken, Missing
from quotaspec.model.fields import Json, dig
from quotaspec.model.pods import containers_of
from quotaspec.model.quantity import quantity, same_quantity


class Cause(enum.Enum):
    """Why a request was not accepted."""

    QUOTA = enum.auto()
    LIMIT_RANGE = enum.auto()
    POLICY = enum.auto()  # any other admission: a webhook, an admission policy, pod security, a disruption budget
    IMMUTABLE = enum.auto()
    INVALID = enum.auto()
    MISSING_REFERENCE = enum.auto()  # a class or a service account that the object names
    BAD_QUANTITY = enum.auto()
    NAME_TAKEN = enum.auto()
    NO_PERMISSION = enum.auto()
    QUOTA_CONFLICT = enum.auto()  # admission lost a race to charge the quota, and stored nothing
    OTHER = enum.auto()


class Bound(NamedTuple):
    """A figure of a limit range, as a refusal quotes it."""

    type: str
    field: str
    resource: str
    amount: str


_QUOTA_NAME = re.compile(r"(?:exceeded quota|failed quota|status unknown for quota): ([\w.-]+)")
_BOUND = re.compile(
    r"(?P<field>min|max)imum (?P<resource>\S+) usage per (?P<type>\w+) is (?P<amount>[\w.]*\w)"
    r"|(?P<ratio_resource>\S+) max limit to request ratio per (?P<ratio_type>\w+) is (?P<ratio>[\w.]*\w)"
    r"|exceeds the maximum limit per (?P<image_type>\S+) \(\w+ > (?P<most>\w+)\)"
)
# The first that fits. A patch that cannot be decoded gets 422, like an object that is invalid.
_CAUSES = (
    (Cause.NO_PERMISSION, (403,), r'User "[^"]*" cannot |attempting to grant RBAC permissions|may not request a new'),
    (Cause.BAD_QUANTITY, (400, 422), r"quantities must match|unable to parse (quantity|numeric part)"),
    (Cause.OTHER, (403, 422), r"strict decoding error|cannot unmarshal|because it is being terminated"),
    (Cause.POLICY, (400, 403, 422), r"denied (the )?request"),
    (Cause.POLICY, (429,), r"disruption budget"),
    (Cause.QUOTA, (403,), rf"{_QUOTA_NAME.pattern}|insufficient quota to "),
    (Cause.QUOTA, (500,), r"^insufficient quota to match these scopes"),
    (Cause.LIMIT_RANGE, (403,), _BOUND.pattern),
    (Cause.MISSING_REFERENCE, (403,), r'no PriorityClass with name|(?i:RuntimeClass|serviceaccount) "[^"]*" not found'),
    (Cause.POLICY, (403,), r""),
    (Cause.IMMUTABLE, (422,), r"is immutable|updates (may not|to .* are forbidden)|may not change once set"),
    (Cause.INVALID, (422,), r""),
)
_REFUSALS = {Cause.QUOTA, Cause.LIMIT_RANGE, Cause.POLICY, Cause.IMMUTABLE, Cause.INVALID, Cause.MISSING_REFERENCE}
_QUOTED_OBJECT = re.compile(r'Invalid value: "(\{|map\[).*[}\]]": ', re.DOTALL)


@dataclass(frozen=True)
class Answer:
    method: str
    path: str
    sent: Any
    status: int
    body: Json
    warnings: list[str] = field(default_factory=list)

    @property
    def message(self) -> str:
        """Without the whole patched object, which an error about a patch quotes, and which may be a Secret."""
        return _QUOTED_OBJECT.sub("", str(self.body.get("message", "")))

    @property
    def reason(self) -> str:
        """The message without the name of what was refused."""
        return re.sub(r'^\S* "[^"]*" is (forbidden|invalid): ', "", self.message)

    @property
    def accepted(self) -> bool:
        return 200 <= self.status < 300

    @property
    def refused(self) -> bool:
        """Turned down by admission or validation."""
        return self.cause in _REFUSALS

    @cached_property
    def cause(self) -> Cause | None:
        if self.accepted:
            return None
        if self.status == 409 and self.body.get("reason") == "AlreadyExists":
            return Cause.NAME_TAKEN
        if self.status == 409 and str(dig(self.body, "details", "kind")).endswith("resourcequotas"):
            return Cause.QUOTA_CONFLICT
        message = self.message
        fitting = (cause for cause, codes, words in _CAUSES if self.status in codes and re.search(words, message))
        return next(fitting, Cause.OTHER)

    def require(self) -> Json:
        """The body of an answer that had to be a yes."""
        if self.cause is Cause.NO_PERMISSION:
            denial = re.sub(r' in the namespace "[^"]*"', "", self.message)  # so that equal skips read the same
            raise Missing(f"needs a permission: {denial.partition('forbidden: ')[2] or denial}")
        if not self.accepted:
            raise Broken(f"{self.method} {self.path.partition('?')[0]} got {self}")
        return self.body

    def __str__(self) -> str:
        return f"{self.status} {self.message}"


def command_status(output: str) -> int | None:
    """The status behind what kubectl printed as it failed, if the server turned the request down."""
    statuses = {422: r"is invalid: ", 403: r"\(Forbidden\)|is forbidden: |denied the request|insufficient quota to "}
    return next((status for status, words in statuses.items() if re.search(words, output)), None)


def quotas_named(text: str) -> set[str]:
    """The quotas that a refusal, or an event about one, names."""
    return set(_QUOTA_NAME.findall(text))


def bounds_named(text: str) -> set[Bound]:
    """The figures that a limit range's refusal quotes. It never gives the range's name."""
    found = set()
    for match in _BOUND.finditer(text):
        if match["field"]:
            found.add(Bound(match["type"], match["field"], match["resource"], match["amount"]))
        elif match["ratio"]:
            resource = match["ratio_resource"].lstrip("[")
            found.add(Bound(match["ratio_type"], "maxLimitRequestRatio", resource, match["ratio"]))
        else:
            found.add(Bound(match["image_type"], "max", "", match["most"]))
    return found


def amounts_requested(text: str, side: str = "requested") -> dict[str, str]:
    """What a quota's refusal says was requested, used or limited."""
    listed = re.search(rf"\b{side}: (\S+=[^\s,]+)", text)
    return dict(pair.split("=") for pair in listed[1].split(",")) if listed else {}


def with_amounts(text: str, side: str, amounts: dict[str, str]) -> str:
    """A quota's refusal, with other figures for what is used or limited."""
    listed = ",".join(f"{key}={amount}" for key, amount in amounts.items())
    return re.sub(rf"\b{side}: (\S+=[^\s,]+)", lambda _: f"{side}: {listed}", text)


def could_never_fit(text: str) -> bool:
    """Whether a quota would give this refusal even if nothing else were in it."""
    requested, limited = amounts_requested(text), amounts_requested(text, "limited")
    return not requested or any(quantity(amount) > quantity(limited[key]) for key, amount in requested.items())


def containers_at_fault(text: str, pod: Json) -> tuple[str, ...]:
    """A limit range's refusal quotes a container's figure, and an invalid request its place, but neither its name."""
    names = [
        each["name"]
        for resource, side, amount in re.findall(r"(\S+) usage per Container is \S+, but (\w+) is ([\w.]*\w)", text)
        for each in containers_of(pod)
        if same_quantity(dig(each, "resources", f"{side}s", resource), amount)
    ]
    places = re.findall(r"spec\.(containers|initContainers)\[(\d+)\]", text)
    names += [each["name"] for field, at in places for each in (pod.get(field) or [])[int(at) : int(at) + 1]]
    return tuple(dict.fromkeys(names))
