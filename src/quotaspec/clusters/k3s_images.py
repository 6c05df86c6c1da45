"""Which image of k3s stands for a Kubernetes release."""

from packaging.version import Version

from quotaspec.model.errors import NoCluster
from quotaspec.model.releases import minor


def _releases(text: str) -> list[Version]:
    return [Version(each) for each in text.split()]


# The patch release that stands for each minor one. Any other can be named in full.
_PINNED = _releases("""
    1.17.17 1.18.20 1.19.16 1.20.15 1.21.14 1.22.17 1.23.17 1.24.17 1.25.16 1.26.15 1.27.16 1.28.15
    1.29.4 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3 1.35.4 1.36.3 1.37.1
""")
# k3s numbers its builds of a release. For these, Rancher's release data offers a later one than the first.
_LATER_BUILDS = {
    2: _releases("""
        1.18.12 1.19.4 1.19.15 1.20.11 1.20.14 1.21.5 1.21.8 1.22.5 1.22.11 1.23.8 1.24.2 1.24.9 1.25.5 1.25.15
        1.26.10 1.26.11 1.26.13 1.27.7 1.27.8 1.27.10 1.27.15 1.28.11 1.29.6 1.30.2
    """),
    3: _releases("1.17.14 1.19.3"),
    4: _releases("1.25.16"),
}
NEWEST = max(_PINNED)


def in_full(release: str) -> Version:
    if release.count(".") == 2:
        return Version(release)
    for pinned in _PINNED:
        if minor(pinned) == release:
            return pinned
    raise NoCluster(f"no k3s tag is known for {release}: name the patch release too, such as {release}.1")


def image(release: str) -> str:
    version = in_full(release)
    build = next((number for number, releases in _LATER_BUILDS.items() if version in releases), 1)
    return f"rancher/k3s:v{version}-k3s{build}"
