"""Reading YAML and JSON into the values that kubectl would send."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from quotaspec.inputs.scalars import json_number, key_text, plain_scalar
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json

MAX_DEPTH = 100
MAX_VALUES = 200_000
_TOO_DEEP = f"the YAML is nested more than {MAX_DEPTH} deep: flatten it"
_MENDS = {"\t": "indent YAML with spaces, not tabs", "```": "remove the Markdown fence"}
_STANDARD = "tag:yaml.org,2002:"
_RESOLVED_TAGS = {_STANDARD + name for name in ("null", "bool", "int", "float")}  # any other leaves a word as text
_BETWEEN_JSON = re.compile(r"(?:\s|null)*")
# kubectl cuts a stream at these lines before it parses, so files that were joined may each have a byte-order mark.
_SEPARATOR = re.compile(r"^---(?=[ \t]*(?:#|$)).*\n\ufeff?", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    line: int
    value: Any


def read_documents(text: str, *, rendered: bool = False) -> list[Document]:
    """The documents that are not empty. In text that a program rendered, the last of two equal keys wins."""
    if not re.search(r"^\t* +\S", text, re.MULTILINE):  # tabs alone are unambiguous, though YAML forbids them
        text = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), text, flags=re.MULTILINE)
    text = _SEPARATOR.sub("---\n", text.removesuffix("\n") + "\n")
    try:
        documents = _json_documents(text, rendered) or list(_Builder(text, rendered).documents())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        if "nesting depth" in str(error.problem):
            raise BadInput(_TOO_DEEP, line) from None
        written = "".join(text.splitlines()[line - 1 : line])
        mend = next((mend for mark, mend in _MENDS.items() if mark in written), "check the indentation and the quotes")
        raise BadInput(f"bad YAML, {error.problem}: {mend}", line) from None
    except (yaml.YAMLError, ValueError):
        raise BadInput("bad YAML: remove control characters, and check what follows a !! tag") from None
    return [document for document in documents if document.value is not None]


def _json_documents(text: str, rendered: bool) -> list[Document]:
    """JSON objects in a row, as jq prints them. Nothing, if the text is anything else."""
    decoder = json.JSONDecoder(
        parse_float=lambda number: json_number(float(number)),
        parse_constant=int,
        object_pairs_hook=None if rendered else _unambiguous,
    )
    documents, at, line, counted = [], 0, 1, 0
    try:
        while (at := _BETWEEN_JSON.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if text[at] != "{":
                return []
            line, counted = line + text.count("\n", counted, at), at
            value, at = decoder.raw_decode(text, at)
            _check_depth(value)
            documents.append(Document(line, value))
    except (ValueError, RecursionError):
        return []
    except BadInput as error:
        raise BadInput(str(error), line) from None
    return documents


def _unambiguous(pairs: list[tuple[str, Any]]) -> Json:
    mapping = dict(pairs)
    for key, value in pairs if len(mapping) < len(pairs) else ():
        if _differ(value, mapping[key]):
            raise BadInput(f'"{key}" is given twice: remove one')
    return mapping


def _differ(one: Any, other: Any) -> bool:
    return json.dumps(one, sort_keys=True) != json.dumps(other, sort_keys=True)  # to Python, True is 1


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [each for each in level if isinstance(each, dict | list)]
        level = [child for each in nested for child in (each.values() if isinstance(each, dict) else each)]
        if not nested:
            return
    raise BadInput(_TOO_DEEP)


class _Builder:
    """Builds values from the parser's events, and stops as soon as they pass a limit."""

    def __init__(self, text: str, rendered: bool) -> None:
        self._events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)
        self._most_values = max(MAX_VALUES, len(text) // 2)  # which no text passes without aliases
        self._rendered = rendered
        self._values = 0
        self._anchors: dict[str, Any] = {}

    def documents(self) -> Iterator[Document]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                first = next(self._events)
                yield Document(first.start_mark.line + 1, self._value(first, 0))

    def _value(self, event: Any, depth: int, *, is_key: bool = False) -> Any:
        try:
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in self._anchors:  # it is not quoted, since it may be a password
                    raise BadInput(
                        "the word after * names no anchor that is complete above it: define one, or quote it"
                    )
                return self._copy(self._anchors[event.anchor], depth)
            self._anchors.pop(event.anchor, None)
            value = self._build(event, depth)
        except BadInput as error:
            error.line = error.line or event.start_mark.line + 1
            raise
        if event.anchor:
            self._anchors.setdefault(event.anchor, value)  # one of the same name inside it is the later one
        return json_number(value) if isinstance(value, float) and not is_key else value

    def _build(self, event: Any, depth: int) -> Any:
        if str(event.tag).startswith(f"{_STANDARD}python/"):
            raise BadInput("a !!python tag has no meaning in a manifest: remove it")
        if isinstance(event, yaml.ScalarEvent):
            self._count(event.value, depth)
            return _scalar(event)
        self._count(None, depth)
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(each, depth + 1) for each in self._until(yaml.SequenceEndEvent)]
        return self._mapping(depth + 1)

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _mapping(self, depth: int) -> Json:
        mapping: Json = {}
        written = set()
        for event in self._until(yaml.MappingEndEvent):
            line = event.start_mark.line + 1
            key, value = self._value(event, depth, is_key=True), self._value(next(self._events), depth)
            if key == "<<" and _is_merge(event):
                mapping |= _merged(value, line)
                continue
            key = _key(key, line)
            # At the top, a key that comes again is the next object, whose --- is missing.
            if key in written and not self._rendered and (depth == 1 or _differ(value, mapping[key])):
                raise BadInput(f'"{key}" is given twice: remove one, or add ---', line)
            written.add(key)
            mapping[key] = value
        return mapping

    def _copy(self, value: Any, depth: int) -> Any:
        self._count(value, depth)
        if isinstance(value, dict):
            return {key: self._copy(child, depth + 1) for key, child in value.items()}
        if isinstance(value, list):
            return [self._copy(child, depth + 1) for child in value]
        return json_number(value) if isinstance(value, float) else value

    def _count(self, value: Any, depth: int) -> None:
        self._values += 1 + (len(value) // 100 if isinstance(value, str) else 0)
        if self._values > self._most_values:
            raise BadInput(f"the YAML expands to more than {self._most_values:,} values: use fewer aliases")
        if depth > MAX_DEPTH:
            raise BadInput(_TOO_DEEP)


def _scalar(event: yaml.ScalarEvent) -> Any:
    if event.tag == f"{_STANDARD}binary":
        return base64.b64decode(event.value).decode(errors="replace")
    if event.tag not in _RESOLVED_TAGS and (event.tag or event.style):
        return event.value
    value = plain_scalar(event.value)
    return float(value) if event.tag == f"{_STANDARD}float" and isinstance(value, int) else value


def _is_merge(event: Any) -> bool:
    return isinstance(event, yaml.ScalarEvent) and (event.implicit[0] or event.tag == f"{_STANDARD}merge")


def _key(key: Any, line: int) -> str:
    try:
        if isinstance(key, dict | list):
            raise BadInput("a key must be plain text: put quotes round {{ }}")
        return key_text(key)
    except BadInput as error:
        raise BadInput(str(error), line) from None


def _merged(value: Any, line: int) -> Json:
    """Of several maps, the first wins."""
    sources = value if isinstance(value, list) else [value]
    if not all(isinstance(source, dict) for source in sources):
        raise BadInput("<< takes a map, or a list of maps", line)
    return {key: child for source in reversed(sources) for key, child in source.items()}
