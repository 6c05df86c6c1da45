"""Kubernetes release numbers and ranges of them."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from quotaspec.model.errors import BadInput

OLDEST = Version("1.17")
NEWEST_RUN = Version("1.34.3")  # the newest that the suite has been run on, and so the last that its tags speak for
DEFAULT = str(NEWEST_RUN)
LATEST = "latest"  # as --kubernetes: the newest release that the kind of cluster has


def release(text: str) -> Version:
    """A release as users write it: 1.34 or 1.34.3."""
    if not re.fullmatch(r"v?1\.[0-9]{1,3}(\.[0-9]{1,3})?", text):
        raise BadInput(f'"{text}" is not a Kubernetes release: write it like 1.34 or 1.34.3')
    return Version(text)


def server_release(git_version: str) -> Version:
    """The release in a server's own version, without a vendor's suffix such as +k3s1 or -eks-1552ad0."""
    return Version(re.split(r"[-+]", git_version)[0])


def minor(version: Version) -> str:
    return f"{version.major}.{version.minor}"


def release_range(text: str) -> SpecifierSet:
    try:
        bounds = SpecifierSet(text)
    except InvalidSpecifier:
        bounds = SpecifierSet()
    if not bounds:
        raise BadInput(f'"{text}" is not a range of releases: write it like >=1.33 or >=1.21,<1.29')
    for bound in bounds:
        version = release(bound.version.removesuffix(".*"))
        if len(version.release) == 2 and bound.operator not in (">=", "<") and not bound.version.endswith("*"):
            raise BadInput(f'"{bound}" is unclear about {version}.1 and later: use >= and <, or =={version}.*')
    if bounds.is_unsatisfiable():
        raise BadInput(f'no release is in "{text}": a comma means "and", so write a tag for each range')
    return bounds
