"""The one place that keeps credentials and the values of Secrets out of everything that is shown or stored."""

import base64
import binascii
import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, dig
from quotaspec.model.labels import NAMESPACE_NAME

MASK = "[withheld]"
_CREDENTIAL = re.compile(
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"  # a service account's token
    r"|sha256~[\w-]{20,}"  # an OAuth token
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
    re.DOTALL,
)
# A value may be quoted in many ways, so everything goes, up to the next flag that is outside quotes.
_SECRET_FLAG = re.compile(
    r"""(--from[-_]literal|--docker[-_]password)([= ]+)(?:'[^'\n]*'|"[^"\n]*"(?=[\s"])|\\.|(?!\s--|"?$).)+""",
    re.MULTILINE,
)
_SECRET_YAML = re.compile(r"(?i)kind\W+secret(list)?\b|\bstring_?data\b")
_SECRET_STEP = re.compile(r'(?i)\bsecrets?\b[^"]*"')
_PUBLIC_FIELDS = ("apiVersion", "kind", "type", "immutable")
_PUBLIC_METADATA = ("name", "generateName", "namespace", "labels", "uid", "resourceVersion", "creationTimestamp")
_SHORTEST = 4  # masking shorter values would shred figures and names; where they stand as fields they go anyway
_SHORTEST_PART = 6  # shorter ones go only where they are a whole word
# pytest shortens what a failed assert compared. These are the pieces that it leaves.
_SHORTENED = re.compile(r"\.\.\.|Skipping \d+ identical")
_PIECE = re.compile(r"""(?![-+] )[^\s'".](?:(?!\.\.\.)[^'"\n])*""")

_credentials: set[str] = set()  # the user's own, which no part of this process may show


def remember_credential(value: str) -> None:
    _credentials.update(_forms(value))


class Redactor:
    def __init__(self) -> None:
        self._values: set[str] = set()

    def remember(self, value: str) -> None:
        self._values.update(_forms(value))

    def text(self, text: str) -> str:
        for value in sorted((each for each in self._values | _credentials if each in text), key=len, reverse=True):
            is_short = len(value) < _SHORTEST_PART
            text = (
                re.sub(rf"(?<![\w/-]){re.escape(value)}(?![\w/-])", MASK, text)
                if is_short
                else text.replace(value, MASK)
            )
        if self._values and _SHORTENED.search(text):
            text = _PIECE.sub(lambda piece: MASK if self._is_part(piece) else piece[0], text)
        if "--" in text:
            text = _SECRET_FLAG.sub(rf"\1\2{MASK}", text)
        return _CREDENTIAL.sub(MASK, text)

    def exchange(self, answer: Answer) -> tuple[Any, Json]:
        """What was sent and what came back, without the values of Secrets. Those are remembered: errors echo them."""
        body = answer.body if answer.accepted else {"reason": answer.body.get("reason"), "message": answer.message}
        if not re.search(r"/secrets($|[/?])", answer.path):
            return answer.sent, body
        return self._secret(answer.sent), self._secret(body) if answer.accepted else body

    def _is_part(self, piece: re.Match[str]) -> bool:
        is_cut = piece.string.endswith("...", 0, piece.start()) or piece.string.startswith("...", piece.end())
        is_public = (len(piece[0]) < _SHORTEST_PART and not is_cut) or re.fullmatch(NAMESPACE_NAME, piece[0])
        return not is_public and any(piece[0] in value for value in self._values)

    def _secret(self, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        if isinstance(body.get("items"), list):
            return {**body, "items": [self._secret(item) for item in body["items"]]}
        masked = {key: value if key in _PUBLIC_FIELDS else self._values_of(key, value) for key, value in body.items()}
        if isinstance(metadata := body.get("metadata"), dict):  # kubectl apply keeps a copy in an annotation
            masked["metadata"] = {key: value if key in _PUBLIC_METADATA else MASK for key, value in metadata.items()}
        return masked

    def _values_of(self, field: str, value: Any) -> Any:
        """Any other field may hold values: one of them may be a misspelt stringData."""
        if isinstance(value, dict):
            return {key: self._values_of(field, child) for key, child in value.items()}
        if isinstance(value, list):
            return [self._values_of(field, child) for child in value]
        if field.lower() not in ("metadata", "status", "details", "code") and not isinstance(value, bool | None):
            self.remember(str(value))
        return MASK


def shown_yaml(step: str, text: str) -> str:
    """The YAML under a step, as a report may show it."""
    return f"{MASK} It holds a Secret." if _SECRET_STEP.search(step) or _SECRET_YAML.search(text) else text


def shown_difference(item: Json, row: list[str]) -> list[str]:
    """A field of an object, what was expected and what was seen, as a failure may show them."""
    public = [*_PUBLIC_FIELDS, *(f"metadata.{field}" for field in _PUBLIC_METADATA)]
    is_public = any(f"{row[0]}.".startswith(f"{field}.") for field in public)
    return row if dig(item, "kind") != "Secret" or is_public else [row[0], MASK, MASK]


def _forms(value: str) -> Iterator[str]:
    """The value as a server or a library may echo it: decoded, encoded, escaped, or a line at a time."""
    texts = {value, value.strip()}
    with contextlib.suppress(binascii.Error, ValueError):
        texts.add(base64.b64decode(value, validate=True).decode())
    for text in texts:
        encoded = base64.b64encode(text.encode(errors="replace")).decode()
        escaped = (json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1], repr(text)[1:-1])
        lines = (line for line in map(str.strip, text.splitlines()) if len(line) >= _SHORTEST_PART)
        for form in (text, *escaped, repr(text.encode(errors="replace"))[2:-1], *lines, encoded):
            if len(form) >= _SHORTEST and not re.fullmatch(NAMESPACE_NAME, form):  # a token's Secret holds that name
                yield form
