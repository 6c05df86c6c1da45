"""What the tags on a scenario mean."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from quotaspec.model.capabilities import Capability
from quotaspec.model.errors import BadInput
from quotaspec.model.quotas import SCOPES
from quotaspec.model.releases import release, release_range

TRACKERS = {
    "k8s": "https://github.com/kubernetes/kubernetes/issues/",
    "website": "https://github.com/kubernetes/website/issues/",
    "origin": "https://github.com/openshift/origin/issues/",
    "rhbz": "https://bugzilla.redhat.com/show_bug.cgi?id=",
}
_FORMS = {
    "bug": "k8s-24352",
    "broken-in": ">=1.21,<1.29",
    "since": "1.29",
    "before": "1.24",
    "needs": "cluster-quota",
    "gate": "InPlacePodVerticalScaling",
    "limited": "requests.cpu",
    "timeout": "60",
    "tries": "10",
    "api-servers": "2",
}
_FLAGS = ("smoke", "slow", "own-cluster")
# What a pod can be charged for, and the scopes of pods.
_LIMITABLE = "|".join(
    [
        r"(count/)?pods|((requests|limits)\.)?(cpu|memory|ephemeral-storage|hugepages-\w+|[a-z0-9.-]+\.\w+/[\w.-]+)",
        *SCOPES,
    ]
)


@dataclass
class Tags:
    names: list[str] = field(default_factory=list)
    bugs: dict[str, str | None] = field(default_factory=dict)  # each with its address, if the tracker is known
    broken_in: list[SpecifierSet] = field(default_factory=list)
    releases: SpecifierSet = field(default_factory=SpecifierSet)
    needs: list[str] = field(default_factory=list)
    gates: list[str] = field(default_factory=list)
    limited: list[str] = field(default_factory=list)
    timeout: float | None = None
    tries: int = 0  # a race has some
    api_servers: int = 0  # of a cluster that the scenario has to itself, if it needs one

    @classmethod
    def read(cls, names: Iterable[str]) -> "Tags":
        tags = cls(sorted(names))
        for name in tags.names:
            tags._add(name)
        if "own-cluster" in tags.names:
            tags.api_servers = tags.api_servers or 1
        for key in ("tries", "api-servers"):
            if sum(name.startswith(f"{key}:") for name in tags.names) > 1:
                raise BadInput(f"@{key} is given twice, with different values: keep one")
        if tags.releases.is_unsatisfiable():
            raise BadInput("@since and @before leave no release: mend one")
        return tags

    def is_broken_in(self, version: Version) -> bool:
        return any(version in releases for releases in self.broken_in)

    def _add(self, name: str) -> None:
        key, _, value = name.partition(":")
        if key not in _FORMS:
            _check_not_misspelt(name)
        elif value:
            self._add_value(name, key, value)
        elif key != "bug":
            raise BadInput(f"@{key} needs a value, with no space before it: @{key}:{_FORMS[key]}")

    def _add_value(self, name: str, key: str, value: str) -> None:
        match key:
            case "bug":
                self.bugs[value] = _address(value)
            case "broken-in":
                self.broken_in.append(release_range(value))
            case "since" | "before":
                self.releases &= f"{'>=' if key == 'since' else '<'}{release(value)}"
            case "needs":
                self.needs.append(_capability(value))
            case "gate":
                self.gates.append(_matching(name, r"[A-Z][A-Za-z0-9]*"))
            case "limited":
                self.limited.append(_matching(name, _LIMITABLE))
            case "timeout":
                self.timeout = float(_matching(name, r"[1-9][0-9]{0,4}"))
            case "tries":
                self.tries = int(_matching(name, r"[1-9][0-9]{0,3}"))
            case "api-servers":
                self.api_servers = int(_matching(name, r"[1-5]", ", with 5 at most"))


def bug_address(bug: str) -> str | None:
    tracker, _, number = bug.rpartition("-")
    return TRACKERS[tracker] + number if tracker in TRACKERS and number.isdigit() else None


def _address(bug: str) -> str | None:
    if bug.rpartition("-")[0] in TRACKERS and not bug_address(bug):
        raise BadInput(f"@bug:{bug} must end in the report's number: @bug:{_FORMS['bug']}")
    return bug_address(bug)


def _matching(name: str, pattern: str, advice: str = "") -> str:
    key, _, value = name.partition(":")
    if not re.fullmatch(pattern, value):
        raise BadInput(f"@{name} has a bad value: write it like @{key}:{_FORMS[key]}{advice}")
    return value


def _capability(name: str) -> str:
    if name not in list(Capability) and not re.fullmatch(r"[a-z0-9]+(\.[a-z0-9-]+)+", name):
        raise BadInput(f'"{name}" is no capability: use {", ".join(Capability)}, or a resource as plural.group')
    return name


def _check_not_misspelt(name: str) -> None:
    """Users' own tags are welcome, but one that is nearly ours would silently do nothing."""
    key, *value = re.split(r"[:=<>(]", name, maxsplit=1)
    if not value:
        near = [flag for flag in _FLAGS if flag == name.lower() != name]
        near += [form for form in ("broken-in", "since") if re.fullmatch(rf"{form}\W?1\.[\d.]+", name.lower())]
        near += [form for form in ("tries", "api-servers") if re.fullmatch(rf"{form}\W?\d+", name.lower())]
        near += ["own-cluster"] if name != "own-cluster" and re.fullmatch(r"own[\W_]?cluster", name.lower()) else []
    else:
        near = difflib.get_close_matches(key.lower(), [*_FORMS, "own-cluster"], 1, cutoff=0.8)
        near = [] if key.lower() in ("retries", "entries") else near  # words in their own right, and near "tries"
    if near:
        form = f"{near[0]}:{_FORMS[near[0]]}" if near[0] in _FORMS else near[0]
        raise BadInput(f"@{name} would do nothing: write it like @{form}")
