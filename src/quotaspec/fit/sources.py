"""Reading manifests as teams keep them: files, folders, standard input, Helm charts, kustomizations and templates."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from quotaspec.clusters import packages
from quotaspec.fit import templates
from quotaspec.inputs.documents import read_documents
from quotaspec.inputs.files import MAX_YAML_BYTES, decode_yaml, read_yaml
from quotaspec.inputs.manifests import objects_of
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.policy.cluster import Cluster

STANDARD_INPUT = "-"
RELEASE = "app"  # what a chart is installed as
_SUFFIXES = (".yaml", ".yml", ".json")
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_PACKAGES = {"helm": "kubernetes-helm", "kustomize": "kustomize"}
_HELM_SOURCE = re.compile(r"^# Source: (.+)$", re.MULTILINE)
_RENDER_SECONDS = 120


@dataclass(frozen=True)
class Entry:
    source: str  # the file, and the line if that is known
    body: Json
    from_chart: bool = False

    @property
    def title(self) -> str:
        return f"{self.body['kind']}/{name_of(self.body) or self.body['metadata']['generateName']}"


@dataclass(frozen=True)
class Rendering:
    """What a chart or a template is rendered with."""

    values: tuple[Path, ...] = ()
    kubernetes: str | None = None
    api_versions: tuple[str, ...] = ()
    namespace: str | None = None
    upgrade: bool = False

    def for_cluster(self, cluster: Cluster) -> Self:
        kinds = cluster.kinds.all()
        served = {name for kind in kinds for name in (kind.api_version, f"{kind.api_version}/{kind.kind}")}
        return replace(self, kubernetes=str(cluster.release), api_versions=tuple(sorted(served)))


def is_chart(path: Path) -> bool:
    return (path / "Chart.yaml").is_file() or path.suffix == ".tgz"


def read(path: Path, rendering: Rendering) -> list[Entry]:
    if str(path) == STANDARD_INPUT:
        data = sys.stdin.buffer.read(MAX_YAML_BYTES + 1)
        if len(data) > MAX_YAML_BYTES:
            raise BadInput(f"standard input is larger than {MAX_YAML_BYTES:,} bytes: split it")
        return _entries(decode_yaml(data, "standard input"), "standard input", rendering)
    if not path.exists():
        raise BadInput(f"there is no file or folder {path}")
    if path.name in ("Chart.yaml", *_KUSTOMIZATIONS):
        path = path.parent
    if is_chart(path):
        return _chart(path, rendering)
    if any((path / name).is_file() for name in _KUSTOMIZATIONS):
        return _entries(
            _render("kustomize", ["build", str(path.absolute())], path), str(path), rendering, rendered=True
        )
    if path.is_dir():
        return list(_folder(path, rendering))
    return _entries(_text(path), str(path), rendering)


def _folder(folder: Path, rendering: Rendering) -> Iterator[Entry]:
    values = {path.resolve() for path in rendering.values}
    for path in sorted(folder.iterdir()):
        is_manifest = path.suffix.lower() in _SUFFIXES and path.resolve() not in values
        # A link to a folder may lead back up, as those of a mounted volume do.
        if not path.name.startswith(".") and (not path.is_symlink() if path.is_dir() else is_manifest):
            yield from read(path, rendering)


def _text(path: Path) -> str:
    try:
        return read_yaml(path)
    except BadInput as error:
        raise BadInput(f"{path}:{error.line or 1}: {error}") from None


def _entries(text: str, source: str, rendering: Rendering, *, rendered: bool = False) -> list[Entry]:
    """A program's output has no lines that the user could look up."""

    def place(line: int) -> str:
        return source if rendered or not line else f"{source}:{line}"

    try:
        documents = read_documents(text, rendered=rendered)
        lines = {id(document.value): document.line for document in documents}
        objects = objects_of([each for each in documents if each.value != {}])
        return [
            Entry(place(lines.get(id(item), 0)), body)
            for item in objects
            for body in (templates.process(item, rendering.values) if item["kind"] == "Template" else [item])
        ]
    except BadInput as error:
        raise BadInput(f"{place(error.line)}: {error}") from None


def _chart(path: Path, rendering: Rendering) -> list[Entry]:
    arguments = ["template", RELEASE, str(path.absolute()), "--include-crds", "--skip-tests"]
    arguments += [f"--namespace={rendering.namespace or 'default'}"]
    arguments += [f"--api-versions={version}" for version in rendering.api_versions]
    arguments += [word for values in rendering.values for word in ("--values", str(values.absolute()))]
    if rendering.kubernetes:
        arguments.append(f"--kube-version={rendering.kubernetes}")
    if rendering.upgrade:
        arguments.append("--is-upgrade")
    _, *parts = _HELM_SOURCE.split(_render("helm", arguments, path))
    return [
        Entry(entry.source, entry.body, from_chart=True)
        for template, text in zip(parts[::2], parts[1::2], strict=True)
        for entry in _entries(text, f"{path}/{template.partition('/')[2]}", rendering, rendered=True)
        if "test" not in str(dig(entry.body, "metadata", "annotations", "helm.sh/hook"))
    ]


def _render(name: str, arguments: list[str], path: Path) -> str:
    program = shutil.which(name) or str(packages.install(name, [_PACKAGES[name]]) / name)
    try:
        done = subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=_RENDER_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BadInput(f"{path}: {name} did not finish in {_RENDER_SECONDS} s") from None
    if done.returncode:
        raise BadInput(f"{path}: {name} cannot render it: {done.stderr.decode(errors='replace').strip()[-1000:]}")
    if len(done.stdout) > MAX_YAML_BYTES:
        raise BadInput(f"{path}: it renders to more than {MAX_YAML_BYTES:,} bytes: split it")
    return done.stdout.decode(errors="replace")
