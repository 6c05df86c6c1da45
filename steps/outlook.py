"""Reading ahead in a scenario, for what its earlier steps must know of its later ones."""

import re

from quotaspec.scenario.project import Outlook

_CLASS = re.compile(r'class "([^"]+)"|make "([^"]+)" the default storage class')


def outlook(sentences: list[str]) -> Outlook:
    text = " ".join(" ".join(sentences).split())
    return Outlook("Warning event" in text, frozenset(named or made for named, made in _CLASS.findall(text)))
