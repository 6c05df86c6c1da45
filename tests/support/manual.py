"""The commands that the manual shows, and whether they print what it says."""

import re
import shlex

from support.cli import CHECKOUT

# Ports, namespaces, times, and counts of operations.
_VARYING = re.compile(r"(?<=127\.0\.0\.1:)\d+|qs-[0-9a-f-]+|(?<= in )[\d.]+ ?s\b|\d+(?= operations)")


def shown_in(page):
    """The arguments of each command, with its output."""
    blocks = re.findall(r"```console\n\$ quotaspec (.*?)\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.S)
    return [(shlex.split(command), output) for command, output in blocks]


def prints(output, shown):
    """A line of three dots stands for any lines."""
    parts = (re.escape(_VARYING.sub("", part)) for part in re.split(r"(?m)^\.\.\.\n", shown))
    return bool(re.fullmatch(r"(.*\n)*".join(parts) + r"\s*", _VARYING.sub("", output)))
