"""Kubernetes quantities, compared by value."""

import re
from fractions import Fraction

from quotaspec.model.errors import BadInput

_SCALES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{prefix}i": Fraction(1024) ** power for power, prefix in enumerate("KMGTPE", 1)},
}
SUFFIX = r"[KMGTPE]i|[eE][+-]?[0-9]{1,2}|[numkMGTPE]"
_QUANTITY = re.compile(rf"([+-]?(?:[0-9]{{1,40}}(?:\.[0-9]{{0,40}})?|\.[0-9]{{1,40}}))({SUFFIX})?")

# The fields of the API whose values are maps of quantities.
QUANTITY_MAPS = frozenset(
    {"hard", "used", "requests", "limits", "min", "max", "default", "defaultRequest", "maxLimitRequestRatio"}
    | {"overhead", "podFixed", "capacity", "allocatable", "allocatedResources"}
)


def quantity(text: object) -> Fraction:
    """The exact value of a quantity such as 750Mi. The client library's parser takes 1K and NaN; servers do not."""
    match = _QUANTITY.fullmatch(str(text))
    if not match:
        raise BadInput(f'"{text}" is not a quantity: write a number with an optional unit, such as 2, 500m or 750Mi')
    number, suffix = match[1], match[2] or ""
    return Fraction(number) * (_SCALES[suffix] if suffix in _SCALES else Fraction(10) ** int(suffix[1:]))


def same_quantity(left: object, right: object) -> bool:
    try:
        return quantity(left) == quantity(right)
    except BadInput:
        return False


def times(terms: list[tuple[str, int]]) -> str:
    """The sum of some quantities, each taken a number of times."""
    total = sum((quantity(amount) * number for amount, number in terms), Fraction(0))
    return written(total, *(amount for amount, _ in terms))


def written(total: Fraction, *others: str) -> str:
    """In the largest unit that is exact, of the kind that the others use."""
    binary = any(amount.endswith("i") for amount in others)
    units = ["Ti", "Gi", "Mi", "Ki"] if binary else ["T", "G", "M"]
    unit = next((each for each in [*units, "", "m", "u"] if total and (total / _SCALES[each]).denominator == 1), "n")
    return f"{total // _SCALES[unit]}{unit}" if total else "0"
