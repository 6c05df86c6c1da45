"""Reading the files that users write."""

import json
import re
from pathlib import Path

from quotaspec.model.errors import BadInput

MAX_BYTES = 2_000_000
MAX_YAML_BYTES = 50_000_000  # bundles with CRDs pass 10 MB
_STRUCTURAL_SPACE = re.compile(r"^[ \t\xa0]*\S*\xa0*|:\xa0", re.MULTILINE)


def read_feature(path: Path) -> str:
    return plain_spaces(_decode(_read(path, MAX_BYTES), "utf-8-sig", path.name))


def read_yaml(path: Path, most_bytes: int = MAX_YAML_BYTES) -> str:
    return decode_yaml(_read(path, most_bytes), path.name)


def decode_yaml(data: bytes, name: str) -> str:
    """Like kubectl, this obeys a byte-order mark: PowerShell's > writes UTF-16."""
    return _decode(data, json.detect_encoding(data), name)


def plain_spaces(text: str) -> str:
    """Text from a web page has no-break spaces where Gherkin and YAML need plain ones."""
    return _STRUCTURAL_SPACE.sub(lambda match: match[0].replace("\xa0", " "), text) if "\xa0" in text else text


def _read(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path.name}: {error.strerror}") from None
    if len(data) > most_bytes:
        raise BadInput(f"{path.name} is larger than {most_bytes:,} bytes: split it")
    return data


def _decode(data: bytes, encoding: str, name: str) -> str:
    try:
        text = re.sub(r"\r\n?", "\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInput(f"{name} is not UTF-8: save it with that encoding", line) from None
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", text):
        line = text.count("\n", 0, control.start()) + 1
        raise BadInput(f"{name} has the control character {control[0]!a}, as from a terminal: remove it", line)
    return text
