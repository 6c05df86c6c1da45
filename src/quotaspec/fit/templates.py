"""Filling in an OpenShift template, which needs no OpenShift."""

import re
from pathlib import Path
from typing import Any

from quotaspec.inputs.documents import Document, read_documents
from quotaspec.inputs.files import read_yaml
from quotaspec.inputs.manifests import objects_of
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, map_at, maps_in

_TEXT = re.compile(r"\$\{(\w+)\}")
_VALUE = re.compile(r"\$\{\{(\w+)\}\}")
_ASSIGNMENT = re.compile(r"^(\w+)=(.*)$", re.MULTILINE)
_GENERATED = "generated"  # no quota depends on a random password


def process(template: Json, values: tuple[Path, ...]) -> list[Json]:
    given = {name: value for path in values for name, value in _read_values(path).items()}
    parameters = {}
    for parameter in maps_in(template.get("parameters")):
        name = str(parameter.get("name"))
        parameters[name] = str(
            given.get(name, parameter.get("value") or (_GENERATED if parameter.get("generate") else ""))
        )
        if parameter.get("required") and not parameters[name]:
            raise BadInput(f"the template needs a value for {name}: give it with --values, as {name}=VALUE")
    objects = objects_of([Document(0, _fill(item, parameters)) for item in template.get("objects") or ()])
    for item in objects:
        map_at(item, "metadata", "labels").update(_fill(template.get("labels") or {}, parameters))
    return objects


def _read_values(path: Path) -> Json:
    """NAME=VALUE lines, as for oc process --param-file, or a YAML map."""
    text = read_yaml(path)
    if assignments := _ASSIGNMENT.findall(text):
        return {name: value.strip().strip("\"'") for name, value in assignments}
    return {
        key: value for each in read_documents(text) if isinstance(each.value, dict) for key, value in each.value.items()
    }


def _fill(value: Any, parameters: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {_fill(key, parameters): _fill(child, parameters) for key, child in value.items()}
    if isinstance(value, list):
        return [_fill(child, parameters) for child in value]
    if not isinstance(value, str):
        return value
    if (whole := _VALUE.fullmatch(value)) and whole[1] in parameters:  # the one form that may give a number
        return next((each.value for each in read_documents(parameters[whole[1]])), "")
    return _TEXT.sub(lambda match: parameters.get(match[1], match[0]), value)
