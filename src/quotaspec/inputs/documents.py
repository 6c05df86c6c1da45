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
_PLAIN_TAGS = {None, "!", *(_STANDARD + name for name in ("null", "bool", "int", "float", "seq", "map", "merge"))}
_TEXT_TAGS = {f"{_STANDARD}str", f"{_STANDARD}timestamp"}
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Document:
    line: int
    value: Any


def read_documents(text: str, *, most_values: int = MAX_VALUES, rendered: bool = False) -> list[Document]:
    """The documents that are not empty. In text that a program rendered, the last of two equal keys wins."""
    if not re.search(r"^\t* +\S", text, re.MULTILINE):  # tabs alone are unambiguous, though YAML forbids them
        text = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), text, flags=re.MULTILINE)
    try:
        documents = _json_documents(text) or list(_Builder(text, most_values, rendered).documents())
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


def _json_documents(text: str) -> list[Document]:
    """JSON objects in a row, as jq prints them. Nothing, if the text is anything else."""
    decoder = json.JSONDecoder(parse_float=lambda number: json_number(float(number)), parse_constant=int)
    documents, at, line, counted = [], 0, 1, 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if text[at] != "{":
                return []
            line, counted = line + text.count("\n", counted, at), at
            value, at = decoder.raw_decode(text, at)
            _check_depth(value, line)
            documents.append(Document(line, value))
    except (ValueError, RecursionError):
        return []
    return documents


def _check_depth(value: Any, line: int) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [each for each in level if isinstance(each, dict | list)]
        level = [child for each in nested for child in (each.values() if isinstance(each, dict) else each)]
        if not nested:
            return
    raise BadInput(_TOO_DEEP, line)


class _Builder:
    """Builds values from the parser's events, and stops as soon as they pass a limit."""

    def __init__(self, text: str, most_values: int, rendered: bool) -> None:
        self._events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)
        self._most_values, self._rendered = most_values, rendered
        self._values = 0
        self._anchors: dict[str, Any] = {}

    def documents(self) -> Iterator[Document]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                first = next(self._events)
                yield Document(first.start_mark.line + 1, self._value(first, 0))

    def _value(self, event: Any, depth: int) -> Any:
        try:
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in self._anchors:
                    raise BadInput(f"*{event.anchor} names no anchor that is complete above it: define one")
                return self._copy(self._anchors[event.anchor], depth)
            self._anchors.pop(event.anchor, None)
            value = self._build(event, depth)
        except BadInput as error:
            error.line = error.line or event.start_mark.line + 1
            raise
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _build(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            self._count(event.value, depth)
            return _scalar(event)
        self._count(None, depth)
        _require_plain(event.tag)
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
            key, value = self._value(event, depth), self._value(next(self._events), depth)
            if key == "<<" and not getattr(event, "style", None):
                mapping |= _merged(value, line)
                continue
            key = _key(key, line)
            # At the top, a key that comes again is the next object, whose --- is missing.
            if key in written and not self._rendered and (depth == 1 or value != mapping[key]):
                raise BadInput(f'"{key}" is given twice: remove one, or add ---', line)
            written.add(key)
            mapping[key] = value
        return mapping

    def _copy(self, value: Any, depth: int) -> Any:
        self._count(value, depth)
        if isinstance(value, dict):
            return {key: self._copy(child, depth + 1) for key, child in value.items()}
        return [self._copy(child, depth + 1) for child in value] if isinstance(value, list) else value

    def _count(self, value: Any, depth: int) -> None:
        self._values += 1 + (len(value) // 100 if isinstance(value, str) else 0)
        if self._values > self._most_values:
            raise BadInput(f"the YAML expands to more than {self._most_values:,} values: use fewer aliases")
        if depth > MAX_DEPTH:
            raise BadInput(_TOO_DEEP)


def _scalar(event: yaml.ScalarEvent) -> Any:
    if event.tag == f"{_STANDARD}binary":
        return base64.b64decode(event.value).decode(errors="replace")
    if event.tag in _TEXT_TAGS or event.tag == "!" or (event.style and not event.tag):
        return event.value
    _require_plain(event.tag)
    return plain_scalar(event.value)


def _require_plain(tag: str | None) -> None:
    if tag not in _PLAIN_TAGS:
        raise BadInput(f"the YAML tag {tag} has no meaning in a manifest: remove it")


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
