"""Finding misspelt fields where the server would not: before 1.25, and in what a step expects to be absent."""

from collections.abc import Iterator
from typing import Any

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind
from quotaspec.model.errors import Slip
from quotaspec.model.fields import Json


class Schema:
    def __init__(self, api: Api) -> None:
        self._definitions: dict[str, Json] = api.get("/openapi/v2")["definitions"]
        self._kinds = {
            (f"{served['group']}/{served['version']}".lstrip("/"), served["kind"]): definition
            for definition in self._definitions.values()
            for served in definition.get("x-kubernetes-group-version-kind", ())
        }

    def check(self, kind: Kind, fields: Json) -> None:
        unknown = list(self._unknown(fields, self._kinds.get((kind.api_version, kind.kind), {}), ""))
        if unknown:
            raise Slip(f"{kind.kind} has " + ", ".join(f'unknown field "{path}"' for path in unknown))

    def has_field(self, kind: Kind, path: tuple[str, ...]) -> bool:
        """Whether the path ends in a field that the kind declares, and not in a key of a map."""
        schema = self._kinds.get((kind.api_version, kind.kind), {})
        for key in path:
            schema = self._resolved(self._resolved(schema).get("items") or schema)
            if key not in schema.get("properties", ()):
                return False
            schema = schema["properties"][key]
        return True

    def _resolved(self, schema: Json) -> Json:
        return self._definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def _unknown(self, value: Any, schema: Json, path: str) -> Iterator[str]:
        schema = self._resolved(schema)
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._unknown(item, schema.get("items", {}), f"{path}[{index}]")
        elif isinstance(value, dict) and "properties" in schema:
            for key, child in value.items():
                where = f"{path}.{key}".lstrip(".")
                if key in schema["properties"]:
                    yield from self._unknown(child, schema["properties"][key], where)
                elif not key.startswith("$") and not schema.get("x-kubernetes-preserve-unknown-fields"):
                    yield where
