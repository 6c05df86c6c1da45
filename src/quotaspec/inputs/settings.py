"""A team's settings: [tool.quotaspec] in its pyproject.toml."""

import argparse
import dataclasses
import difflib
import os
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from quotaspec.inputs.acceptances import ABOUT_A_FINDING, ABOUT_A_SCENARIO, VERDICTS, Acceptance
from quotaspec.inputs.options import ALL, OPTIONS, Options, check_cluster_name
from quotaspec.inputs.places import Place
from quotaspec.model.checks import Check
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig
from quotaspec.model.results import Result, Verdict

FILE = "pyproject.toml"
_OF_THE_WHOLE = ("out", "no-html", "cluster-name", "clusters")
_OF_A_CLUSTER = ("fault", "audit")
_KEYS = [*(name for name in OPTIONS if name not in ("on", "only")), "paths", "accept", "clusters", "audit"]


@dataclass
class Table:
    """The top table, or a cluster's."""

    options: Options = field(default_factory=Options)
    paths: list[Place] = field(default_factory=list)
    audit: bool = False


@dataclass
class Settings:
    top: Table = field(default_factory=Table)
    clusters: dict[str, Table] = field(default_factory=dict)
    accepted: list[Acceptance] = field(default_factory=list)

    def names(self, on: str) -> list[str]:
        """The clusters that --on stands for."""
        if not self.clusters:
            raise BadInput(f"--on needs a table [tool.quotaspec.clusters.NAME] in {FILE}, and there is none")
        names = list(self.clusters) if on == ALL else [name.strip() for name in on.split(",")]
        if unknown := [name for name in names if name not in self.clusters]:
            raise BadInput(f'{FILE} has no cluster "{unknown[0]}"{_nearest(unknown[0], self.clusters)}')
        return list(dict.fromkeys(names))

    def complete(self, asked: Options) -> Options:
        """The command line's options, over those of the cluster that it names, over the top table's."""
        if asked.on is None:
            return asked.over(self.top.options)
        name, *others = self.names(asked.on)
        if others:
            raise BadInput(f"this takes one cluster, as in --on {name}; `quotaspec run` takes several")
        self._refuse_another_cluster(asked)
        named = self.clusters[name].options.over(self.top.options.for_any_cluster())
        return dataclasses.replace(asked.over(named, same_cluster=True), on=name, cluster_name=name)

    def cluster_only(self, asked: Options) -> Options:
        """For a command that runs no scenarios: it takes from the settings only the cluster that --on names."""
        if asked.on is None:
            return asked
        self._refuse_another_cluster(asked)
        return asked.over(self.complete(Options(on=asked.on)).of_its_cluster(), same_cluster=True)

    def places(self, paths: list[str], on: str | None = None) -> list[Place]:
        """Those on the command line, or else in the settings."""
        own = self.clusters[on].paths if on else []
        return [*map(Place.read, paths)] or own or self.top.paths

    def audits(self, name: str, paths: list[str]) -> bool:
        """Whoever names scenarios wants those alone."""
        return self.clusters[name].audit and not paths

    def reason_to_accept(self, **facts: str) -> str:
        return next((each.reason for each in self.accepted if each.covers(**facts)), "")

    def accepting(self, result: Result) -> Result:
        reason = next((each.reason for each in self.accepted if each.covers_result(result)), "")
        return dataclasses.replace(result, accepted=f"Accepted: {reason}") if reason else result

    @staticmethod
    def _refuse_another_cluster(asked: Options) -> None:
        if clash := asked.as_arguments("kubeconfig", "context", "cluster-name"):
            raise BadInput(f"--on names the cluster: it is refused together with {clash[0].partition('=')[0]}")


def read_settings(folder: Path) -> Settings:
    """From the nearest pyproject.toml that has them, between the folder and the top of its repository."""
    for each in (folder, *folder.parents):
        if (each / FILE).is_file() and (settings := _Reader(each / FILE).settings()):
            return settings
        if (each / ".git").exists():
            break
    return Settings()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._settings = Settings()
        try:
            text = path.read_text(encoding="utf-8-sig")
            self._top = dig(tomllib.loads(text), "tool", "quotaspec")
        except UnicodeDecodeError:
            raise BadInput(f"{path} is not UTF-8, as TOML must be: save it again as that") from None
        except (OSError, ValueError) as error:
            raise BadInput(f"{path}: {error}") from None
        self._text = re.sub(r"(?m)^\s*#.*", lambda comment: "\n" * comment[0].count("\n"), text)
        self._trail = ["quotaspec"]  # the words that lead to what is being read

    def settings(self) -> Settings | None:
        if self._top is None:
            return None
        self._settings.top = self._table(self._top, None)
        clusters = self._top.get("clusters", {})
        if not isinstance(clusters, dict):
            self._refuse("clusters", "write each cluster as a table of its own: [tool.quotaspec.clusters.NAME]")
        for name, table in clusters.items():
            self._trail = ["quotaspec", "clusters", name]
            self._checked("", check_cluster_name, name)
            if name == ALL or name.casefold() in map(str.casefold, self._settings.clusters):
                self._refuse("", f'"{name}" is taken: give this cluster another name')
            self._settings.clusters[name] = self._table(table, name)
        return self._settings

    def _table(self, table: Any, cluster: str | None) -> Table:
        self._check_keys(table, _KEYS, cluster or "quotaspec")
        for key in table.keys() & set(_OF_THE_WHOLE if cluster else _OF_A_CLUSTER):
            self._refuse(key, f"{key} belongs in [tool.quotaspec{'' if cluster else '.clusters.NAME'}]")
        for key in table.keys() & {"audit", "allow-disruption", "keep-failed", "context"}:
            if table[key] and "kubeconfig" not in table:
                self._refuse(key, f"{key} is for an existing cluster: it needs a kubeconfig in the same table")
        values = {key.replace("-", "_"): self._option(key, value) for key, value in table.items() if key in OPTIONS}
        options = Options(**values)
        self._checked("kubeconfig", options.check_together)
        paths = self._texts("paths", table.get("paths", []))
        self._acceptances(table.get("accept", []), cluster)
        places = [self._checked("paths", Place.read, each, self._path.parent) for each in paths]
        return Table(options, places, self._flag("audit", table.get("audit", False)))

    def _option(self, key: str, value: Any) -> Any:
        option = OPTIONS[key]
        if option.get("action") == "store_true":
            return self._flag(key, value)
        is_number = key in ("jobs", "timeout", "repeat", "shuffle") and type(value) in (int, float)
        repeats = option.get("action") == "append"
        if not (is_number or repeats or isinstance(value, str)):  # or else the release 1.30 would be 1.3
            self._refuse(key, f"{key} must be text, in quotes")
        values = []
        for text in self._texts(key, value) if repeats else [str(value)]:
            if text not in option.get("choices", [text]):
                self._refuse(key, f'{key} cannot be "{text}"{_nearest(text, option["choices"])}')
            values.append(self._checked(key, option.get("type", str), text))
        if option.get("type") is Path:
            return self._path.parent / os.path.expandvars(os.path.expanduser(value))  # noqa: PTH111  # it never raises
        return values if repeats else values[0]

    def _flag(self, key: str, value: Any) -> bool:
        if not isinstance(value, bool):
            self._refuse(key, f"{key} must be true or false, without quotes")
        return value

    def _texts(self, key: str, value: Any) -> list[str]:
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) and each.strip() for each in texts):
            self._refuse(key, f'{key} must be a list of texts, as in ["one", "two"]')
        return texts

    def _acceptances(self, entries: Any, cluster: str | None) -> None:
        if not isinstance(entries, list):
            self._refuse("accept", "write each as a table of its own, under [[tool.quotaspec.accept]]")
        trail = list(self._trail)
        for entry in entries:
            self._trail.append("accept")
            patterns = self._patterns(entry)
            if cluster and "cluster" in patterns:
                self._refuse("cluster", f"this is under the cluster {cluster} already")
            self._settings.accepted.append(
                Acceptance(entry["reason"], patterns | ({"cluster": cluster} if cluster else {}))
            )
        self._trail = trail

    def _patterns(self, entry: Any) -> Json:
        self._check_keys(entry, ["reason", *ABOUT_A_FINDING, *ABOUT_A_SCENARIO], "accept")
        for key, value in entry.items():
            if not isinstance(value, str) or not value.strip():
                self._refuse(key, f"{key} must be some text, in quotes")
        of_audit = "check" in entry
        kind, keys = ("check", ABOUT_A_FINDING) if of_audit else ("verdict", ABOUT_A_SCENARIO)
        subject, first = "finding" if of_audit else "scenario", next(iter(entry), "")
        if lacking := [key for key in (kind, "reason") if key not in entry]:
            self._refuse(first, f"an accepted {subject} needs a {lacking[0]}")
        choices = list(map(str, Check if of_audit else VERDICTS))
        if entry[kind] not in choices:
            self._refuse(kind, f'there is no {kind} "{entry[kind]}" to accept{_nearest(entry[kind], choices)}')
        for key in entry.keys() - {"reason", *keys}:
            self._refuse(key, f"{key} says nothing about a {subject}")
        # A known failure is one scenario failing in one way. Anything wider would hide the next regression.
        if not of_audit and entry[kind] != Verdict.SKIPPED:
            if not any(entry.get(key, "").strip("*") for key in ("file", "scenario", "tag")):
                self._refuse(first, "an accepted failure needs a scenario, a file or a tag")
            if not entry.get("message", "").strip("* "):
                self._refuse(first, "an accepted failure needs a message: words from how it fails today")
        return {key: value for key, value in entry.items() if key != "reason"}

    def _check_keys(self, table: Any, known: Collection[str], name: str) -> None:
        if not isinstance(table, dict):
            self._refuse("", f"{name} must be a table")
        for key in table:
            if key not in known:
                self._refuse(key, f'there is no setting "{key}"{_nearest(key, known)}')

    def _checked(self, key: str, read: Any, *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except (BadInput, argparse.ArgumentTypeError, ValueError) as error:
            self._refuse(key, str(error))

    def _refuse(self, key: str, problem: str) -> NoReturn:
        """tomllib keeps no line numbers, so the line is found by following the words that lead to the key."""
        at = 0
        for word in filter(None, [*self._trail, key]):
            found = re.compile(rf"(?<![\w-]){re.escape(word)}(?=[\"']?\s*[=.\]])").search(self._text, at)
            at = found.end() if found else at
        line = self._text.count("\n", 0, at) + 1
        raise BadInput(f"{self._path}:{line}: {problem}")


def _nearest(word: str, known: Collection[str]) -> str:
    return f': do you mean "{difflib.get_close_matches(word, known, 1, 0)[0]}"?'
