"""The kinds that a cluster serves, under every name that kubectl accepts."""

import difflib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from quotaspec.kube.api import Api
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json

_MERGEABLE_GROUPS = ("", "apps", "batch", "policy", "extensions", "image", "build", "template", "route")


@dataclass(frozen=True)
class Kind:
    api_version: str
    kind: str
    plural: str
    namespaced: bool
    verbs: frozenset[str] = frozenset()
    subresources: frozenset[str] = frozenset()
    aliases: frozenset[str] = frozenset()

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def resource(self) -> str:
        """The name that quotas count it by, such as pods or jobs.batch."""
        return f"{self.plural}.{self.group}".rstrip(".")

    @property
    def custom(self) -> bool:
        return "." in self.group and not self.group.endswith((".k8s.io", ".openshift.io"))

    @property
    def mergeable(self) -> bool:
        """Whether it takes a strategic merge patch, which kinds that are defined by a CRD do not."""
        built_in = self.group.endswith(".k8s.io") and not self.group.startswith(("gateway.", "snapshot."))
        return built_in or self.group.removesuffix(".openshift.io") in _MERGEABLE_GROUPS

    def typed(self, item: Json) -> Json:
        return {**item, "apiVersion": self.api_version, "kind": self.kind}

    def path(self, namespace: str | None = None, name: str = "", subresource: str = "") -> str:
        if name in (".", "..") or "/" in name:
            raise Broken(f'"{name}" is not the name of an object')
        scope = f"namespaces/{namespace}" if self.namespaced and namespace else ""
        return "/".join(filter(None, [_root(self.api_version), scope, self.plural, quote(name, safe=":"), subresource]))


class Kinds:
    """Asks for each API group only when it is first needed."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._served: dict[str, list[Kind]] = {}
        self._found: dict[str, Kind | None] = {}

    def forget(self) -> None:
        self.__dict__.pop("_versions", None)
        self._served.clear()
        self._found.clear()

    def find(self, name: str) -> Kind | None:
        """By kind, plural or short name, in any case, with or without spaces and API group."""
        if name not in self._found:
            alias, _, group = name.lower().replace(" ", "").partition(".")
            self._found[name] = next((kind for kind in self._candidates(group) if alias in kind.aliases), None)
        return self._found[name]

    def __getitem__(self, name: str) -> Kind:
        kind = self.find(name)
        if kind is None:
            near = difflib.get_close_matches(name.lower(), {kind.kind.lower() for kind in self.all()}, 1)
            raise Broken(f'the cluster serves no kind "{name}"' + (f': do you mean "{near[0]}"?' if near else ""))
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
        versions = [version for group in self._versions.values() for version in group]
        with ThreadPoolExecutor(8) as pool:
            served = [kind for kinds in pool.map(self._in, versions) for kind in kinds]
        return list({kind.resource: kind for kind in reversed(served)}.values())[::-1]

    def _candidates(self, group: str) -> Iterator[Kind]:
        if group:
            version, _, rest = group.partition(".")
            for api_version in self._versions.get(group) or [f"{rest}/{version}"] * (rest in self._versions):
                yield from self._in(api_version)
        else:
            yield from self._in("v1")
            yield from sorted(self.all(), key=lambda kind: kind.group == "extensions")

    @cached_property
    def _versions(self) -> dict[str, list[str]]:
        groups = self._api.get("/apis")["groups"]
        return {"": ["v1"]} | {group["name"]: [each["groupVersion"] for each in group["versions"]] for group in groups}

    def _in(self, api_version: str) -> list[Kind]:
        if api_version not in self._served:
            answer = self._api.request("GET", _root(api_version))
            # An add-on that is down answers 503, and must not stop scenarios that have no use for it.
            absent = answer.status in (404, 503) and api_version != "v1"
            resources = [] if absent else answer.require()["resources"] or []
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
                )
                for entry in resources
                if "/" not in entry["name"]
            ]
        return self._served[api_version]


def _root(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
