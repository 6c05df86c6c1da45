"""What an unquoted word in YAML means to kubectl, which follows neither version of the standard."""

import math
import re
import struct
from decimal import Decimal

from quotaspec.model.errors import BadInput

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    **{form: True for word in ("y", "yes", "true", "on") for form in (word, word.title(), word.upper())},
    **{form: False for word in ("n", "no", "false", "off") for form in (word, word.title(), word.upper())},
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
}
_NOT_A_NUMBER = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 400
_LARGEST_SINGLE = 3.4e38


def plain_scalar(text: str) -> Scalar:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or len(text) > _LONGEST_NUMBER:
        return text
    if _NOT_A_NUMBER.fullmatch(text):
        raise BadInput(f"{text} is no number that a manifest can hold: put quotes round it")
    # After a leading point, Go takes an underscore only between digits.
    digits = re.sub(r"(?<=[0-9])_(?=[0-9])", "", text) if text[0] == "." else text.replace("_", "")
    digits = re.sub(r"^0b([-+])(?=[01]+$)", r"\g<1>0b", digits)
    if _INTEGER.fullmatch(digits):
        number = int(digits, 8 if re.fullmatch(r"[-+]?0[0-7]+", digits) else 0)
        if -(2**63) <= number < (2**63 if digits[0] == "+" else 2**64):
            return number
    if _FLOAT.fullmatch(digits) and math.isfinite(value := float(digits)):
        return value
    return text


def json_number(value: float) -> int | float:
    """kubectl sends 2.0 as 2, which a field for whole numbers takes."""
    return int(Decimal(repr(value))) if value.is_integer() and abs(value) < 2**63 else value


def key_text(key: Scalar) -> str:
    """JSON's keys are text, so kubectl turns `on:` into "true" and `0x10:` into "16"."""
    if key is None:
        raise BadInput("a key is empty or null: put quotes round it")
    if isinstance(key, float):
        return _in_single_precision(key)
    return str(key).lower() if isinstance(key, bool) else str(key)


def _in_single_precision(number: float) -> str:
    """As Go prints it: the fewest digits that tell it from its neighbours, with an exponent from a million up."""
    if abs(number) > _LARGEST_SINGLE:
        raise BadInput("a key is too large a number: put quotes round it")
    single = struct.pack("f", number)
    forms = (f"{struct.unpack('f', single)[0]:.{digits}e}" for digits in range(9))
    shortest = next(form for form in forms if struct.pack("f", float(form)) == single)
    return f"{Decimal(shortest):f}" if -4 <= int(shortest.partition("e")[2]) < 6 else shortest
