"""Refusals and event texts, compared by meaning."""

import re

from quotaspec.model.labels import NAMESPACE_NAME
from quotaspec.model.pairing import pair_up
from quotaspec.model.quantity import SUFFIX, quantity

_AMOUNT = re.compile(rf"(?<![\w.-])[0-9]{{1,40}}(?:\.[0-9]{{1,40}})?(?:{SUFFIX})?(?![\w-]|\.[0-9])")
_LIST = re.compile(r"(?:^|(?<= ))\[(.*)\]")
_CLAUSE_BREAK = re.compile(r", (?!but |requested: |used: |limited: )")
_KUBECTL_PREFIX = re.compile(r'^Error from server \(\w+\): (error when creating "[^"]*": )?')
_PREAMBLE = re.compile(r"^.*? is (?:forbidden|invalid): ")
# From 1.24 a quota says "must specify cpu for: app; memory for: app", before that "must specify cpu,memory".
_CONTAINERS = re.compile(r" for: [\w,.-]+(; )?")
_OWN_PREFIX = re.compile(rf"{NAMESPACE_NAME}-")  # a scenario may call its class or cluster quota by its own word
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def clauses(message: str) -> list[str]:
    """The separate reasons of a refusal."""
    reasons = _PREAMBLE.sub("", message)
    listed = _LIST.fullmatch(reasons)
    return _CLAUSE_BREAK.split(listed[1]) if listed else [reasons]


def says(message: str, expected: str) -> bool:
    """Whether a message contains the text, with equal quantities in any unit and a [list] in any order."""
    expected = _KUBECTL_PREFIX.sub("", expected) if not _KUBECTL_PREFIX.search(message) else expected
    older_wording = _CONTAINERS.sub(lambda match: "," if match[1] else "", message)
    forms = {message, older_wording, _OWN_PREFIX.sub("", message), _OWN_PREFIX.sub("", older_wording)}
    return any(_says(form, expected) for form in forms)


def _says(message: str, expected: str) -> bool:
    listed = _LIST.search(expected)
    if not listed:
        return contains(_by_value(message), _by_value(expected))
    wanted, given = _CLAUSE_BREAK.split(listed[1]), _CLAUSE_BREAK.split(message)
    if (whole := _LIST.search(message)) and len(_CLAUSE_BREAK.split(whole[1])) > len(wanted):
        return contains(_by_value(message), _by_value(expected))  # the brackets say that there is nothing else
    fits = [[contains(_by_value(clause), _by_value(text)) for clause in given] for text in wanted]
    around = (expected[: listed.start()], expected[listed.end() :])
    return len(pair_up(fits)) == len(wanted) and all(contains(_by_value(message), _by_value(part)) for part in around)


def contains(message: str, text: str) -> bool:
    """Letter for letter, and whole at both ends: "memory=1Gi" is not in "limits.memory=1Gi", nor "q" in "q-gpu"."""
    joiners = "-./" if re.match(r"[\w./-]+=", text) else "-."  # count/pods=1 is another key; secret/s is still s
    start = rf"(?<!\w)(?<!\w[{joiners}])" if text[:1].isalnum() else ""
    end = r"(?!\w|[-./]\w)" if text[-1:].isalnum() else ""
    return bool(re.search(start + re.escape(text) + end, message))


def clause_differences(message: str, expected: list[str]) -> list[str]:
    """Each reason that is expected but not given, or given but not expected. One row stands for one clause."""
    given = clauses(message)
    pairs = pair_up([[says(clause, text) for clause in given] for text in expected])
    absent = [text for at, text in enumerate(expected) if at not in pairs.values()]
    extra = [clause for at, clause in enumerate(given) if at not in pairs]
    return [f"missing:    {text}" for text in absent] + [f"unexpected: {clause}" for clause in extra]


def printable(text: str) -> str:
    """Without the characters that would steer a terminal, or that XML forbids."""
    return _CONTROL.sub("\ufffd", text)


def some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def columns(rows: list[list[str]], gap: str = "  ") -> str:
    """Rows of cells as aligned text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(gap.join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _by_value(text: str) -> str:
    # The fences keep "pods=1" from matching "pods=10".
    return _AMOUNT.sub(lambda match: f"\x02{quantity(match[0])}\x03", " ".join(text.split()))
