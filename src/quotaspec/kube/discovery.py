"""The kinds that a cluster serves, under every name that kubectl accepts."""

import difflib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from quotaspec.kube.api import Api
from quotaspec.model.errors import Broken, Slip
from quotaspec.model.fields import Json

_VENDORS_OWN = (".k8s.io", ".openshift.io")  # groups that are there from the cluster's start


@dataclass(frozen=True)
class Kind:
    api_version: str
    kind: str
    plural: str
    namespaced: bool
    verbs: frozenset[str] = frozenset()
    subresources: frozenset[str] = frozenset()
    aliases: frozenset[str] = frozenset()
    categories: frozenset[str] = frozenset()

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def resource(self) -> str:
        """The name that quotas count it by, such as pods or jobs.batch."""
        return f"{self.plural}.{self.group}".rstrip(".")

    @property
    def custom(self) -> bool:
        return "." in self.group and not self.group.endswith(_VENDORS_OWN)

    @property
    def full_name(self) -> str:
        """The name that kubectl can take for no other kind."""
        return f"{self.plural}.{self.api_version.rpartition('/')[2]}.{self.group}"

    def typed(self, item: Json) -> Json:
        return {**item, "apiVersion": self.api_version, "kind": self.kind}

    def path(self, namespace: str | None = None, name: str = "", subresource: str = "") -> str:
        if name in (".", "..") or "/" in name:
            raise Slip(f'"{name}" is not the name of an object')
        scope = f"namespaces/{namespace}" if self.namespaced and namespace else ""
        return "/".join(filter(None, [_root(self.api_version), scope, self.plural, quote(name, safe=":"), subresource]))


class Kinds:
    """Asks for each API group only when it is first needed."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._served: dict[str, list[Kind]] = {}
        self._found: dict[str, Kind | None] = {}
        self._down: dict[str, str] = {}  # API versions that are registered and do not answer, with what they said

    def forget(self) -> None:
        self.__dict__.pop("_versions", None)
        self._served.clear()
        self._found.clear()
        self._down.clear()

    def find(self, name: str) -> Kind | None:
        """By kind, plural or short name, in any case, with or without spaces and API group."""
        if name not in self._found:
            alias, _, group = name.lower().replace(" ", "").partition(".")
            kind = next((kind for kind in self._candidates(group) if alias in kind.aliases), None)
            if kind is None and not group and self._down:  # it may be there tomorrow, so this is not remembered
                return None
            self._found[name] = kind
        return self._found[name]

    def registered(self, group: str) -> bool:
        """Whether the API group is there at all, well or not."""
        return group in self._versions

    def __getitem__(self, name: str) -> Kind:
        kind = self.find(name)
        if kind is None:
            near = difflib.get_close_matches(name.lower(), {kind.kind.lower() for kind in self.all()}, 1)
            hint = f': do you mean "{near[0]}"?' if near else ""
            down = f" These are registered but down: {', '.join(self._down)}." if self._down else ""
            raise Slip(f'the cluster serves no kind "{name}"{hint}{down}')
        return kind

    def of(self, item: Json) -> Kind:
        """The kind of a manifest. Without an apiVersion, the one that the server prefers."""
        if "apiVersion" not in item:
            return self[item["kind"]]
        if re.fullmatch(r"([a-z0-9][a-z0-9.-]*/)?v\w+", item["apiVersion"]):
            for kind in self._in(item["apiVersion"]):
                if kind.kind.lower() == item["kind"].lower():
                    return kind
        raise Broken(f"the cluster serves no {item['kind']} in {item['apiVersion']}: mend it, or add a @needs: tag")

    def all(self) -> list[Kind]:
        """Without the kinds of an add-on that is down, which must not stop scenarios that have no use for it."""
        versions = list(dict.fromkeys(["v1", *(version for group in self._versions.values() for version in group)]))
        with ThreadPoolExecutor(8) as pool:
            served = [kind for kinds in pool.map(self._in_if_well, versions) for kind in kinds]
        return list({kind.resource: kind for kind in reversed(served)}.values())[::-1]

    def _candidates(self, group: str) -> Iterator[Kind]:
        if group:
            version, _, rest = group.partition(".")
            versioned = f"{rest}/{version}".lstrip("/")
            for api_version in self._versions.get(group) or set(self._versions.get(rest, ())) & {versioned}:
                yield from self._in(api_version)
        else:
            yield from self._in("v1")
            yield from sorted(self.all(), key=lambda kind: kind.group == "extensions")

    @cached_property
    def _versions(self) -> dict[str, list[str]]:
        groups = self._api.get("/apis")["groups"]
        versions = {group["name"]: [each["groupVersion"] for each in group["versions"]] for group in groups}
        return {**versions, "": ["v1"]}  # k3s registers a second group with no name

    def _in_if_well(self, api_version: str) -> list[Kind]:
        try:
            return [] if api_version in self._down else self._in(api_version)
        except Broken:
            if api_version not in self._down:
                raise
            return []

    def _in(self, api_version: str) -> list[Kind]:
        if api_version not in self._served:
            answer = self._api.request("GET", _root(api_version))
            registered = answer.status != 404 or api_version in self._versions.get(api_version.rpartition("/")[0], ())
            if api_version != "v1" and registered and (answer.status == 404 or answer.status >= 500):
                self._down[api_version] = str(answer)
                raise Broken(f"the API {api_version} is registered but down: it answers {answer}")
            self._down.pop(api_version, None)
            resources = answer.require()["resources"] or [] if registered else []
            # Of two resources of one kind, such as templates and processedtemplates, the stored one is meant.
            resources.sort(key=lambda entry: "list" not in (entry["verbs"] or ()))
            paths = [entry["name"].partition("/") for entry in resources]
            self._served[api_version] = [
                Kind(
                    api_version,
                    entry["kind"],
                    entry["name"],
                    entry["namespaced"],
                    frozenset(entry["verbs"] or ()),
                    frozenset(child for parent, _, child in paths if child and parent == entry["name"]),
                    frozenset({entry["name"], entry["kind"].lower(), *entry.get("shortNames", ())}),
                    frozenset(entry.get("categories") or ()),
                )
                for entry in resources
                if "/" not in entry["name"]
            ]
        return self._served[api_version]


def _root(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
