"""From YAML or JSON text to the objects and fields that steps take."""

from collections.abc import Iterator
from typing import Any

from quotaspec.inputs.documents import Document, read_documents
from quotaspec.inputs.exports import forget_origin, in_working_order, is_exported, without_products
from quotaspec.inputs.files import plain_spaces
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig, maps_in, name_of
from quotaspec.model.quantity import QUANTITY_MAPS, quantity


def read_objects(text: str) -> list[Json]:
    """Whole objects, ready to create: from documents, Lists, or the output of kubectl get."""
    try:
        objects = objects_of(_maps(text))
    except BadInput:
        if plain_spaces(text) == text:
            raise
        objects = objects_of(_maps(plain_spaces(text)))  # only now, since a value may mean its no-break space
    if not objects:
        raise BadInput("the List has no items: add an object")
    return objects


def objects_of(documents: list[Document]) -> list[Json]:
    placed = [(document.line, item) for document in documents for item in _unlisted(document.value)]
    for number, (line, item) in enumerate(placed, 1):
        _check_identity(item, number, line if len(documents) > 1 else 0)
    objects = in_working_order(without_products([item for _, item in placed]))
    for item in filter(is_exported, objects):
        forget_origin(item)
        item.pop("status", None)
    return objects


def read_fields(text: str) -> Json:
    """One document with some of an object's fields."""
    documents = _maps(text)
    if len(documents) > 1:
        raise BadInput("this step takes one YAML document: remove the others")
    fields: Json = documents[0].value
    return fields


def read_patch(text: str) -> Json:
    patch = read_fields(text)
    if is_exported(patch):
        forget_origin(patch)
        patch["metadata"].pop("namespace", None)
    return patch


def check_quantities(document: Json, text: str) -> None:
    if document.get("kind") and "." in str(document.get("apiVersion")).partition("/")[0]:
        return  # another API group may mean something else by "limits"
    for parent in maps_in(document):
        for field in QUANTITY_MAPS.intersection(parent):
            for value in parent[field].values() if isinstance(parent[field], dict) else ():
                try:
                    quantity(0 if value is None else value)
                except BadInput as error:
                    error.line = text[: max(text.find(str(value)), 0)].count("\n") + 1
                    raise


def _maps(text: str) -> list[Document]:
    documents = read_documents(text)
    if not documents or not all(each.value and isinstance(each.value, dict) for each in documents):
        raise BadInput('the YAML is empty or not a map: write "field: value" lines')
    return documents


def _unlisted(item: Any) -> Iterator[Any]:
    """The item, or those of a List. In a typed one, as the API returns it, they have no kind of their own."""
    kind = str(dig(item, "kind"))
    if not (kind.endswith("List") and isinstance(item.get("items", ""), list | None)):
        yield item
        return
    implied = {"apiVersion": item.get("apiVersion"), "kind": kind.removesuffix("List")}
    for member in item["items"] or ():
        yield from _unlisted({**implied, **member} if isinstance(member, dict) and "kind" not in member else member)


def _check_identity(item: Any, number: int, line: int) -> None:
    for path in (("apiVersion",), ("kind",), ("metadata", "name")):
        value = dig(item, *path) or (len(path) > 1 and dig(item, "metadata", "generateName"))
        if not value or not isinstance(value, str):
            raise BadInput(f"object {number} has no {'.'.join(path)} as text: add it", line)
    if not isinstance(item["metadata"].get("namespace"), str | None):
        raise BadInput(f'the namespace of "{name_of(item)}" is not text: put quotes round it', line)
    for field in ("labels", "annotations"):
        if not isinstance(item["metadata"].get(field), dict | None):
            raise BadInput(f'the {field} of "{name_of(item)}" are not a map: write "key: value" lines', line)
