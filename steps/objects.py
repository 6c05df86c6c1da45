"""Any kind of object. KIND is a name that kubectl accepts, or one such as "config map", "claim" or "project"."""

from typing import Annotated

from quotaspec.kube.redaction import MASK
from quotaspec.kube.waiting import named
from quotaspec.model.errors import Broken, Mismatch
from quotaspec.model.fields import Json, differences, maps_in, name_of
from quotaspec.model.pods import manifest
from quotaspec.model.text import columns
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Fields, KindName, Labels, Objects, TrialObjects, choice
from quotaspec.steps.sentences import creation, given, then, when

_PLAIN_KINDS = ("secret", "config map", "service account", "gadget", "image stream", "template")
PlainKind = Annotated[str, choice(*_PLAIN_KINDS)]
PlainKinds = Annotated[str, choice(*(f"{kind}s" for kind in _PLAIN_KINDS))]


def _create_all(project: Project, objects: list[Json]) -> None:
    for item in objects:
        if not project.create(item, strict=True).accepted:
            return


@given("these objects:")
def these_objects(project: Project, docstring: Objects) -> None:
    """Create YAML or JSON documents, or the items of a List, in order."""
    _create_all(project, docstring)


@when("I create:")
def create(project: Project, docstring: TrialObjects) -> None:
    """Create documents in order, and stop at the first that is refused."""
    _create_all(project, docstring)


@creation('the objects in "{manifest_file}"')
def objects_in_file(project: Project, manifest_file: str, docstring: Objects) -> None:
    """The same, from a file. Its path is relative to the feature file."""
    _create_all(project, docstring)


@creation('a(n) {kind} "{name}"')
def plain_object(project: Project, kind: PlainKind, name: str) -> None:
    """An empty secret, config map, service account, gadget (the custom kind), image stream or template."""
    project.create(manifest(kind, name))


@creation('a(n) {kind} "{name}" labelled "{pairs}"')
def labelled_object(project: Project, kind: PlainKind, name: str, pairs: Labels) -> None:
    """The same, with labels."""
    project.create({"kind": kind, "metadata": {"name": name, "labels": pairs}})


@given("the project is filled up to {count} {kind}")
def fill_up(project: Project, count: int, kind: PlainKinds) -> None:
    """Add to what a new project starts with, which differs between clusters."""
    present = len(project.find(kind))
    if present > count:
        raise Broken(f"the project already holds {present} {kind}")
    for number in range(present, count):
        project.create(manifest(kind, f"filler-{number + 1}"))


@when('I patch {kind} "{name}" with:')
def patch(project: Project, kind: KindName, name: str, docstring: Fields) -> None:
    """A strategic merge patch, or a merge patch for a custom kind."""
    project.patch(kind, name, docstring, strict=True)


@when('I patch the status of {kind} "{name}" with:')
def patch_status(project: Project, kind: KindName, name: str, docstring: Fields) -> None:
    """Patch the status subresource. The YAML may start with "status:" or leave it out."""
    project.patch(kind, name, docstring if "status" in docstring else {"status": docstring}, "status", strict=True)


@when('I label {kind} "{name}" with "{pairs}"')
def label(project: Project, kind: KindName, name: str, pairs: Labels) -> None:
    """Add labels, or change their values."""
    project.patch(kind, name, {"metadata": {"labels": pairs}})


@when('I delete {kind} "{name}"')
def delete(project: Project, kind: KindName, name: str) -> None:
    """Delete one object. Usage falls a moment later, so check it before you count on the room."""
    project.delete(kind, name)


@when('I delete the {kind} labelled "{selector}"')
def delete_labelled(project: Project, kind: KindName, selector: str) -> None:
    """Delete as a collection. At least one object must match."""
    project.delete_labelled(kind, selector)


@then('{kind} "{name}" has:')
def has_fields(project: Project, kind: KindName, name: str, docstring: Fields) -> None:
    """Wait for these fields. List items match in any order; null means absent, and {} or [] means empty."""
    found = project.cluster.kinds[kind]
    if any(None in part.values() for part in maps_in(docstring)):  # a misspelt field is absent too
        project.cluster.schema.check(found, docstring)

    def check(item: Json) -> str | None:
        rows = [list(row) for row in differences(docstring, item)]
        if found.kind == "Secret":
            rows = [row if row[0].startswith(("type", "metadata.labels")) else [row[0], MASK, MASK] for row in rows]
        return columns([["field", "expected", "last seen"], *rows]) if rows else None

    project.wait(kind, name, check)


@then('{kind} "{name}" does not exist')
def does_not_exist(project: Project, kind: KindName, name: str) -> None:
    """Wait until there is no such object."""
    real = project.real_name(project.cluster.kinds[kind], name)
    project.wait_for_all(kind, lambda items: f'{kind} "{name}" exists.' if items else None, named(real))


@then("the project holds {count} {kind}")
def holds(project: Project, count: int, kind: KindName) -> None:
    """Wait until workloads have made the pods that they can, and there are exactly so many."""

    def check(items: list[Json]) -> str | None:
        return None if len(items) == count else f"It holds {len(items)}: {', '.join(map(name_of, items)) or 'none'}."

    project.await_workloads()
    project.wait_for_all(kind, check)


@then('listing {kind} labelled "{selector}" across projects gives "{names}"')
def listed_across_projects(project: Project, kind: KindName, selector: str, names: str) -> None:
    """One cluster-wide list. Put ${namespace} into the label, so that only the scenario's objects match."""
    if project.namespace not in selector:
        raise Broken("the selector could match other tenants' objects: put ${namespace} into it")
    listing = project.api.get(project.cluster.kinds[kind].path(), {"labelSelector": selector})
    seen = sorted(name_of(item) for item in listing["items"])
    if seen != sorted(name.strip() for name in names.split(",")):
        raise Mismatch(f"The list has: {', '.join(seen) or 'nothing'}.")
