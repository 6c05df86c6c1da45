"""The types of the arguments that sentences share."""

import re
from typing import Annotated

from quotaspec.inputs.manifests import check_quantities, read_fields, read_objects, read_patch
from quotaspec.inputs.pairs import read_pairs
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json
from quotaspec.model.quantity import quantity
from quotaspec.steps.sentences import Reader

AMOUNTS = r"[^\s=,]+=[^\s,]*(?:,\s*[^\s=,]+=[^\s,]*)*"
_SPACED_KINDS = (
    "config map|limit range|(?:replica|stateful|daemon) set|cron job|replication controller|image stream"
    "|cluster quota|deployment config|service account|resource claim|(?:storage|priority|runtime) class"
)
_PLAIN_KINDS = ("secret", "config map", "service account", "gadget", "image stream", "template")
_KIND_ALIASES = {"claim": "pvc", "project": "namespace", "quota": "quota", "cluster quota": "clusterquota"}


def _quantity(text: str) -> str:
    quantity(text)
    return text


def read_amounts(text: str) -> dict[str, str]:
    return {key: _quantity(value) for key, value in read_pairs(text).items()}


def _text(text: str) -> str:
    if not re.search(r"\w", text):
        raise BadInput("the expected text has no words, so anything would match it: add some")
    return text.replace('\\"', '"')


def _seconds(text: str) -> float:
    if not float(text):
        raise BadInput("0 seconds would check nothing: give a time")
    return float(text)


def _checked_objects(text: str) -> list[Json]:
    return [_checked(item, text) for item in read_objects(text)]


def _checked(fields: Json, text: str) -> Json:
    check_quantities(fields, text)
    return fields


def choice(*words: str) -> Reader:
    return Reader(str, "|".join(words))


Text = Annotated[str, Reader(_text, r".*")]
Quantity = Annotated[str, Reader(_quantity, r'[^\s"]+')]
Seconds = Annotated[float, Reader(_seconds, r"[0-9]{1,5}(?:\.[0-9]+)?")]
Amounts = Annotated[dict[str, str], Reader(read_amounts, AMOUNTS)]
Labels = Annotated[dict[str, str], Reader(read_pairs)]
KindName = Annotated[
    str,
    Reader(
        lambda text: _KIND_ALIASES.get(text.lower().removesuffix("s"), text),
        rf"(?i:(?:{_SPACED_KINDS})(?:e?s)?)|[\w.-]+",
    ),
]
PlainKind = Annotated[str, choice(*_PLAIN_KINDS)]
PlainKinds = Annotated[str, choice(*(f"{kind}s" for kind in _PLAIN_KINDS))]
Fields = Annotated[Json, Reader(lambda text: _checked(read_fields(text), text))]
Patch = Annotated[Json, Reader(lambda text: _checked(read_patch(text), text))]
Objects = Annotated[list[Json], Reader(_checked_objects)]
TrialObjects = Annotated[list[Json], Reader(read_objects)]  # a bad quantity may be what the scenario is about
