"""The options of a run, defined once for the quotaspec command and for pytest."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from quotaspec.model.errors import BadInput
from quotaspec.model.faults import FAULTS
from quotaspec.model.releases import DEFAULT, OLDEST, release

DEFAULT_OUT = Path("reports/out")


def checked(read: Callable[[str], Any]) -> Callable[[str], str]:
    """An argparse type that keeps the text, and gives our message if it cannot be read."""

    def check(text: str) -> str:
        try:
            read(text)
        except BadInput as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return text

    return check


def tag_expression(text: str) -> Any:
    """Something to evaluate on a set of tags. The @ may be left out."""
    import cucumber_tag_expressions

    try:
        return cucumber_tag_expressions.parse(re.sub(r"(?<![^\s(])@", "", text))
    except cucumber_tag_expressions.TagExpressionError:
        raise BadInput(f'"{text}" is not a tag expression: write it like "smoke and not slow"') from None


def shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise BadInput(f'"{text}" is not a shard: write it like 1/3, 2/3 or 3/3')
    return int(match[1]), int(match[2])


def supported_release(text: str) -> str:
    if release(text) < OLDEST:
        raise BadInput(f"{text} is too old: the oldest release that works is {OLDEST}")
    return str(release(text))


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not re.fullmatch(r"[0-9]{1,6}" + (r"(\.[0-9]+)?" if kind is float else ""), text) or not kind(text):
            raise argparse.ArgumentTypeError(f'"{text}" is not a {"" if kind is float else "whole "}number above 0')
        return kind(text)

    return read


def _flag(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


OPTIONS: dict[str, dict[str, Any]] = {
    "tags": {"metavar": "EXPR", "type": checked(tag_expression), "help": 'choose by tags, as in "smoke and not slow"'},
    "slow": _flag("also run @slow scenarios"),
    "shard": {"metavar": "I/N", "type": checked(shard), "help": "run the I-th of N equal parts"},
    "jobs": {
        "metavar": "N",
        "type": _positive(int),
        "help": "workers that share the cluster (default: 1; 4 for matrix and prove)",
    },
    "timeout": {
        "metavar": "SECONDS",
        "type": _positive(float),
        "help": "how long a step waits (default: 10 on a local cluster, else 60; 4 for prove)",
    },
    "fail-on": {
        "action": "append",
        "choices": ("known-bug", "fixed", "skipped"),
        "help": "exit 1 on this verdict too; may be repeated",
    },
    "cluster": {
        "choices": ("auto", "k3s", "local"),
        "help": "the kind of throwaway cluster (default: auto; local for matrix, bisect and prove)",
    },
    "kubernetes": {
        "metavar": "RELEASE",
        "type": checked(supported_release),
        "help": f"its release, such as 1.32 or 1.32.3 (default: {DEFAULT})",
    },
    "fault": {"metavar": "NAME", "choices": tuple(FAULTS), "help": f"break it on purpose: {', '.join(FAULTS)}"},
    "kubeconfig": {"metavar": "FILE", "type": Path, "help": "use an existing cluster instead"},
    "context": {"metavar": "NAME", "help": "the context in that file (default: its current one)"},
    "allow-disruption": _flag("there, also run scenarios that could affect other tenants"),
    "keep-failed": _flag("there, keep the objects of failed scenarios"),
    "out": {"metavar": "DIR", "type": Path, "help": f"where results go (default: {DEFAULT_OUT})"},
    "no-html": _flag("do not render index.html"),
    "repeat": {"metavar": "N", "type": _positive(int), "help": "run each scenario N times"},
    "shuffle": {"metavar": "SEED", "type": int, "help": "run in a random order"},
    "only": {"action": "append", "help": argparse.SUPPRESS},  # FILE:LINE, which the command takes as a PATH
}


def as_arguments(options: argparse.Namespace, *names: str) -> list[str]:
    """The command line that gives these options again."""
    arguments = []
    for name in names or OPTIONS:
        value = getattr(options, name.replace("-", "_"), None)
        for each in value if isinstance(value, list) else [value]:
            if each is not None and each is not False:
                arguments.append(f"--{name}" if each is True else f"--{name}={each}")
    return arguments


def check_together(options: argparse.Namespace) -> None:
    throwaway = as_arguments(options, "cluster", "kubernetes", "fault")
    if options.kubeconfig and throwaway:
        name = throwaway[0].partition("=")[0]
        raise BadInput(f"{name} is for throwaway clusters: it is refused together with --kubeconfig")
    if not options.kubeconfig and (existing := as_arguments(options, "context", "keep-failed")):
        raise BadInput(f"{existing[0].partition('=')[0]} needs --kubeconfig FILE; $KUBECONFIG is never used unasked")
