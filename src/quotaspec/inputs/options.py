"""The options of a run, defined once for the quotaspec command and for pytest."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from quotaspec.inputs.pairs import read_pairs
from quotaspec.model.errors import BadInput
from quotaspec.model.faults import FAULTS
from quotaspec.model.pods import IMAGE, NO_NODE, PodStyle
from quotaspec.model.releases import DEFAULT, LATEST, OLDEST, release

DEFAULT_OUT = Path("reports/out")
ALL = "all"
_THROWAWAY = ("cluster", "kubernetes", "fault")
_EXISTING = ("kubeconfig", "context", "cluster_name", "allow_disruption", "keep_failed")
_POD_STYLE = ("pod_image", "pod_labels", "pod_node_selector")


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
    if text == LATEST:
        return text
    if release(text) < OLDEST:
        raise BadInput(f"{text} is too old: the oldest release that works is {OLDEST}")
    return str(release(text))


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not re.fullmatch(r"[0-9]{1,6}" + (r"(\.[0-9]+)?" if kind is float else ""), text) or not kind(text):
            raise argparse.ArgumentTypeError(f'"{text}" is not a {"" if kind is float else "whole "}number above 0')
        return kind(text)

    return read


def _pairs_or_none(text: str) -> dict[str, str]:
    return read_pairs(text) if text else {}


def check_cluster_name(text: str) -> None:
    if not re.fullmatch(r"\w[\w.@:-]{0,59}", text):
        raise BadInput(f'"{text}" cannot name a cluster: use up to 60 letters, digits and . _ - @ :')


class _Once(argparse.Action):
    """A second cluster must not replace the first in silence."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, value: Any, flag: str | None = None) -> None:
        if getattr(namespace, self.dest, None) not in (None, value):
            raise argparse.ArgumentError(self, "is given twice, but a run has one cluster")
        setattr(namespace, self.dest, value)


def _flag(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


OPTIONS: dict[str, dict[str, Any]] = {
    "tags": {"metavar": "EXPR", "type": checked(tag_expression), "help": 'choose by tags, as in "smoke and not slow"'},
    "slow": _flag("also run @slow scenarios"),
    "shard": {"metavar": "I/N", "type": checked(shard), "help": "run the I-th of N equal parts"},
    "jobs": {
        "metavar": "N",
        "type": positive(int),
        "help": "workers that share the cluster (default: up to 8, by the scenarios; 1 under pytest)",
    },
    "timeout": {
        "metavar": "SECONDS",
        "type": positive(float),
        "help": "how long a step waits (default: 10 on a throwaway cluster, else 60; 4 for prove)",
    },
    "fail-on": {
        "action": "append",
        "choices": ("known-bug", "not-shown", "fixed", "skipped"),
        "help": "exit 1 on this verdict too; may be repeated",
    },
    "on": {
        "metavar": "NAME",
        "action": _Once,
        "help": f"a cluster of [tool.quotaspec.clusters]; for `quotaspec run` also {ALL}, or several with commas",
    },
    "cluster": {
        "choices": ("auto", "k3s", "local"),
        "help": "the kind of throwaway cluster (default: auto; local for matrix, bisect and prove)",
    },
    "kubernetes": {
        "metavar": "RELEASE",
        "type": checked(supported_release),
        "help": f"its release, such as 1.32, 1.32.3 or {LATEST} (default: {DEFAULT})",
    },
    "fault": {"metavar": "NAME", "choices": tuple(FAULTS), "help": f"break it on purpose: {', '.join(FAULTS)}"},
    "kubeconfig": {"metavar": "FILE", "type": Path, "action": _Once, "help": "use an existing cluster instead"},
    "context": {"metavar": "NAME", "action": _Once, "help": "the context in that file (default: its current one)"},
    "cluster-name": {
        "metavar": "NAME",
        "type": checked(check_cluster_name),
        "help": "what results and history call the cluster (default: its context and address, or local or k3s)",
    },
    "accept-policy": {
        "action": "append",
        "metavar": "NAME",
        "help": "do not exit 1 for scenarios that this policy of the cluster makes inconclusive; may be repeated",
    },
    "pod-image": {"metavar": "IMAGE", "help": "for the pods that sentences build; it is never pulled"},
    "pod-labels": {"metavar": "KEY=VALUE,...", "type": checked(read_pairs), "help": "further labels for those pods"},
    "pod-node-selector": {
        "metavar": "KEY=VALUE,...",
        "type": checked(_pairs_or_none),
        "help": "for those pods; it may be empty, and no node should match it (default: quotaspec.io/node=none)",
    },
    "allow-disruption": _flag("there, also run scenarios that could affect other tenants"),
    "keep-failed": _flag("there, keep the objects of failed scenarios"),
    "out": {"metavar": "DIR", "type": Path, "help": f"where results go (default: {DEFAULT_OUT})"},
    "no-html": _flag("do not render index.html"),
    "repeat": {"metavar": "N", "type": positive(int), "help": "run each scenario N times"},
    "shuffle": {"metavar": "SEED", "type": int, "help": "run in a random order"},
    "only": {"action": "append", "help": argparse.SUPPRESS},  # the command's PATHs
}


@dataclass
class Options:
    """What a run is asked to do. Each field is one of OPTIONS."""

    tags: str | None = None
    slow: bool = False
    shard: str | None = None
    jobs: int | None = None
    timeout: float | None = None
    fail_on: list[str] = field(default_factory=list)
    on: str | None = None
    cluster: str | None = None
    kubernetes: str | None = None
    fault: str | None = None
    kubeconfig: Path | None = None
    context: str | None = None
    cluster_name: str | None = None
    accept_policy: list[str] = field(default_factory=list)
    pod_image: str | None = None
    pod_labels: str | None = None
    pod_node_selector: str | None = None
    allow_disruption: bool = False
    keep_failed: bool = False
    out: Path | None = None
    no_html: bool = False
    repeat: int | None = None
    shuffle: int | None = None
    only: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, parsed: argparse.Namespace, prefix: str = "") -> Self:
        values = {each.name: getattr(parsed, prefix + each.name, None) for each in fields(cls)}
        return cls(**{name: value for name, value in values.items() if value is not None})

    def over(self, lower: "Options", *, same_cluster: bool = False) -> Self:
        """These, and the lower ones where these say nothing. What was allowed on one cluster stays with that."""
        chooses_throwaway = any(getattr(self, name) for name in _THROWAWAY)
        if self.kubeconfig and not same_cluster:
            lower = lower._without(*_EXISTING, *_THROWAWAY)
        elif chooses_throwaway and lower.kubeconfig and not same_cluster:
            lower = lower._without(*_EXISTING)
        merged: dict[str, Any] = {}
        for name, ours in vars(self).items():
            theirs = getattr(lower, name)
            is_unsaid = ours is None or ours is False
            merged[name] = (
                list(dict.fromkeys(theirs + ours)) if isinstance(ours, list) else theirs if is_unsaid else ours
            )
        return replace(self, **merged)

    def for_any_cluster(self) -> Self:
        return self._without(*_EXISTING)

    def of_its_cluster(self) -> Self:
        return self._without(*vars(self).keys() - {*_EXISTING, *_THROWAWAY, *_POD_STYLE})

    def _without(self, *names: str) -> Self:
        return type(self)(**{name: value for name, value in vars(self).items() if name not in names})

    @property
    def pod_style(self) -> PodStyle:
        selector = dict(NO_NODE) if self.pod_node_selector is None else _pairs_or_none(self.pod_node_selector)
        return PodStyle(self.pod_image or IMAGE, _pairs_or_none(self.pod_labels or ""), selector)

    def as_arguments(self, *names: str) -> list[str]:
        """The command line that gives these options again."""
        arguments = []
        for name in names or OPTIONS:
            value = getattr(self, name.replace("-", "_"))
            for each in value if isinstance(value, list) else [value]:
                if each is not None and each is not False:
                    arguments.append(f"--{name}" if each is True else f"--{name}={each}")
        return arguments

    def check_together(self) -> None:
        throwaway = self.as_arguments(*_THROWAWAY)
        if self.kubeconfig and throwaway:
            name = throwaway[0].partition("=")[0]
            raise BadInput(f"{name} is for throwaway clusters: it is refused together with --kubeconfig")
        if not self.kubeconfig and (existing := self.as_arguments("context", "keep-failed")):
            raise BadInput(
                f"{existing[0].partition('=')[0]} needs --kubeconfig FILE; $KUBECONFIG is never used unasked"
            )
