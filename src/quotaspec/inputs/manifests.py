"""Reading the text, YAML and JSON that users write."""

import re
from pathlib import Path
from typing import Any

import yaml

from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig, maps_in, name_of
from quotaspec.model.quantity import QUANTITY_MAPS, quantity

MAX_BYTES = 2_000_000
MAX_DEPTH = 100
MAX_VALUES = 200_000
_TOO_LARGE = f"the YAML expands to more than {MAX_VALUES:,} values: use fewer aliases"
_TOO_DEEP = f"the YAML is nested more than {MAX_DEPTH} deep: flatten it"

_SERVER_METADATA = ("uid", "resourceVersion", "creationTimestamp", "generation", "selfLink", "managedFields")
_SERVER_SPEC = {"Service": ("clusterIP", "clusterIPs"), "Pod": ("nodeName",), "PersistentVolumeClaim": ("volumeName",)}
_STRUCTURAL_SPACE = re.compile(r"^[ \t\xa0]*\S*\xa0*|:\xa0", re.MULTILINE)
_MENDS = {"\t": "indent YAML with spaces, not tabs", "```": "remove the Markdown fence"}
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float", "str", "seq", "map")}


class _Loader(yaml.CSafeLoader):
    """Gives only what JSON can hold, and refuses a key that would overwrite another."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if isinstance(node, yaml.ScalarNode) and node.tag.endswith((":timestamp", ":value")):
            return node.value
        if node.tag not in _PLAIN_TAGS:
            raise BadInput(f"the YAML tag {node.tag} has no meaning in a manifest: remove it", node.start_mark.line + 1)
        return super().construct_object(node, deep)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise BadInput("a key must be plain text: put quotes round {{ }}", key.start_mark.line + 1)
            if key.value in keys:
                raise BadInput(f'"{key.value}" is given twice: remove one, or add ---', key.start_mark.line + 1)
            keys.add(key.value)
            if not key.tag.endswith(":merge"):
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path.name} is larger than {MAX_BYTES:,} bytes: split it")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInput(f"{path.name} is not UTF-8: save it with that encoding", line) from None
    except OSError as error:
        raise BadInput(f"cannot read {path.name}: {error.strerror}") from None
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", text):
        line = text.count("\n", 0, control.start()) + 1
        raise BadInput(f"{path.name} has the control character {control[0]!a}, as from a terminal: remove it", line)
    # Text from a web page has no-break spaces where Gherkin and YAML need plain ones.
    return _STRUCTURAL_SPACE.sub(lambda match: match[0].replace("\xa0", " "), text) if "\xa0" in text else text


def read_objects(text: str) -> list[Json]:
    """Whole objects, ready to create: from documents, Lists, or the output of kubectl get."""
    objects = [
        item
        for document in _documents(text)
        for item in (document["items"] or [] if _is_list(document) else [document])
    ]
    if not objects:
        raise BadInput("the List has no items: add an object")
    for number, item in enumerate(objects, 1):
        for path in (("apiVersion",), ("kind",), ("metadata", "name")):
            value = dig(item, *path) or (len(path) > 1 and dig(item, "metadata", "generateName"))
            if not value or not isinstance(value, str):
                raise BadInput(f"object {number} has no {'.'.join(path)} as text: add it")
        for field in ("labels", "annotations"):
            if not isinstance(item["metadata"].get(field), dict | None):
                raise BadInput(f'the {field} of "{name_of(item)}" are not a map: write "key: value" lines')
        if _forget_origin(item):
            item.pop("status", None)
    return objects


def read_fields(text: str) -> Json:
    """One document with some of an object's fields."""
    documents = _documents(text)
    if len(documents) > 1:
        raise BadInput("this step takes one YAML document: remove the others")
    _forget_origin(documents[0])
    return documents[0]


def check_quantities(document: Json, text: str) -> None:
    for parent in maps_in(document):
        if document.get("kind") and "." in str(document.get("apiVersion")).partition("/")[0]:
            return  # another API group may mean something else by "limits"
        for field in QUANTITY_MAPS.intersection(parent):
            for value in parent[field].values() if isinstance(parent[field], dict) else ():
                try:
                    quantity(0 if value is None else value)
                except BadInput as error:
                    error.line = text[: max(text.find(str(value)), 0)].count("\n") + 1
                    raise


def _is_list(document: Json) -> bool:
    return str(document.get("kind")).endswith("List") and isinstance(document.get("items", ""), list | None)


def _documents(text: str) -> list[Json]:
    if not re.search(r"^\t* +\S", text, re.MULTILINE):  # tabs alone are unambiguous, though YAML forbids them
        text = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), text, flags=re.MULTILINE)
    try:
        _check_size(text)
        documents = [document for document in yaml.load_all(text, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        if "nesting depth" in str(error.problem):
            raise BadInput(_TOO_DEEP, line) from None
        written = "".join(text.splitlines()[line - 1 : line])
        mend = next((mend for mark, mend in _MENDS.items() if mark in written), "check the indentation and the quotes")
        raise BadInput(f"bad YAML, {error.problem}: {mend}", line) from None
    except (yaml.YAMLError, ValueError):
        raise BadInput("bad YAML: remove control characters and outsize numbers") from None
    if not documents or not all(document and isinstance(document, dict) for document in documents):
        raise BadInput('the YAML is empty or not a map: write "field: value" lines')
    return documents


def _check_size(text: str) -> None:
    """Measure the document from its events, before anything is built from it."""
    total = 0
    anchored: dict[str | None, tuple[int, int]] = {}  # anchor: (values, height)
    open_nodes: list[tuple[str | None, int]] = []
    deepest = [0]
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            deepest.append(len(open_nodes))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = open_nodes.pop(), deepest.pop()
            anchored[anchor] = (total - before, depth - len(open_nodes))
            deepest[-1] = max(deepest[-1], depth)
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = (1 + len(event.value) // 100, 0)
            total += anchored[event.anchor][0]
        elif isinstance(event, yaml.AliasEvent):
            endless = any(anchor == event.anchor for anchor, _ in open_nodes)
            values, height = (MAX_VALUES, 0) if endless else anchored.get(event.anchor, (1, 0))
            total += values
            deepest[-1] = max(deepest[-1], len(open_nodes) + height)
        if deepest[-1] > MAX_DEPTH or total > MAX_VALUES:
            line = event.start_mark.line + 1 if event.start_mark else 0
            raise BadInput(_TOO_LARGE if total > MAX_VALUES else _TOO_DEEP, line)


def _forget_origin(item: Json) -> bool:
    """Drop what ties an exported object to the cluster and namespace that it came from."""
    if not (dig(item, "metadata", "uid") or dig(item, "metadata", "resourceVersion")):
        return False
    for field in (*_SERVER_METADATA, "namespace", "ownerReferences"):
        item["metadata"].pop(field, None)
    spec = item.get("spec")
    if isinstance(spec, dict):
        for field in _SERVER_SPEC.get(str(item.get("kind")), ()):
            if spec.get(field) not in ("None", ["None"]):
                spec.pop(field, None)
        if item.get("kind") == "Job" and not spec.get("manualSelector"):  # its selector holds the old uid
            spec.pop("selector", None)
            for labels in filter(None, (dig(item, "metadata", "labels"), dig(spec, "template", "metadata", "labels"))):
                labels.pop("controller-uid", None)
                labels.pop("batch.kubernetes.io/controller-uid", None)
        for port in maps_in(spec.get("ports")):
            port.pop("nodePort", None)
    return True
