"""Refusals and event texts, compared by meaning."""

import re

from quotaspec.model.quantity import SUFFIX, quantity

_AMOUNT = re.compile(rf"(?<![\w.-])[0-9]{{1,40}}(?:\.[0-9]{{1,40}})?(?:{SUFFIX})?(?![\w-]|\.[0-9])")
_LIST = re.compile(r"(?:^|(?<= ))\[(.*)\]")
_CLAUSE_BREAK = re.compile(r", (?!but |requested: |used: |limited: )")
_KUBECTL_PREFIX = re.compile(r'^Error from server \(\w+\): (error when creating "[^"]*": )?')
_PREAMBLE = re.compile(r"^.*? is (?:forbidden|invalid): ")
# From 1.24 a quota says "must specify cpu for: app; memory for: app", before that "must specify cpu,memory".
_CONTAINERS = re.compile(r" for: [\w,.-]+(; )?")


def clauses(message: str) -> list[str]:
    """The separate reasons of a refusal."""
    reasons = _PREAMBLE.sub("", message)
    listed = _LIST.fullmatch(reasons)
    return _CLAUSE_BREAK.split(listed[1]) if listed else [reasons]


def says(message: str, expected: str) -> bool:
    """Whether a message contains the text, with equal quantities in any unit and a [list] in any order."""
    expected = _KUBECTL_PREFIX.sub("", expected) if not _KUBECTL_PREFIX.search(message) else expected
    listed = _LIST.search(expected)
    parts = [expected]
    if listed:
        parts = [expected[: listed.start()], *_CLAUSE_BREAK.split(listed[1]), expected[listed.end() :]]
    older_wording = _CONTAINERS.sub(lambda match: "," if match[1] else "", message)
    return any(all(contains(_by_value(text), _by_value(part)) for part in parts) for text in (message, older_wording))


def contains(message: str, text: str) -> bool:
    """Letter for letter. A word may be cut short, but not a name or a number: "compute" is not "compute-gpu"."""
    name_goes_on = r"\w|[-./]\w" if re.search(r"(\d|quota: [\w.-]+)$", text) else r"\d|[-./]\w"
    return bool(re.search(re.escape(text) + (f"(?!{name_goes_on})" if text[-1:].isalnum() else ""), message))


def clause_differences(message: str, expected: list[str]) -> list[str]:
    """Each reason that is expected but not given, or given but not expected."""
    given = clauses(message)
    absent = [text for text in expected if not any(says(clause, text) for clause in given)]
    extra = [clause for clause in given if not any(says(clause, text) for text in expected)]
    return [f"missing:    {text}" for text in absent] + [f"unexpected: {clause}" for clause in extra]


def columns(rows: list[list[str]], gap: str = "  ") -> str:
    """Rows of cells as aligned text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(gap.join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _by_value(text: str) -> str:
    # The fences keep "pods=1" from matching "pods=10".
    return _AMOUNT.sub(lambda match: f"\x02{quantity(match[0])}\x03", " ".join(text.split()))
