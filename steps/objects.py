"""Any kind of object. KIND is a name that kubectl accepts, or one such as "config map", "claim" or "project"."""

from quotaspec.kube.redaction import shown_difference
from quotaspec.model.errors import Broken, Slip
from quotaspec.model.fields import Json, differences, name_of
from quotaspec.model.pods import manifest
from quotaspec.model.text import columns
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Fields, KindName, Labels, Objects, Patch, PlainKind, PlainKinds, TrialObjects
from quotaspec.steps.sentences import creation, given, then, when
from quotaspec.steps.shortfalls import naming_shortfalls

_MOST_NAMES = 5


@given("these objects:")
def these_objects(project: Project, docstring: Objects) -> None:
    """Create YAML or JSON documents, or the items of a List, in order."""
    project.load(docstring, from_file=False)


@when("I create:")
def create(project: Project, docstring: TrialObjects) -> None:
    """Create documents in order, and stop at the first that is refused."""
    project.load(docstring, from_file=False)


@creation('the objects in "{manifest_file}"')
def objects_in_file(project: Project, manifest_file: str, docstring: Objects) -> None:
    """The same, from a file. Its path is relative to the feature file."""
    project.load(docstring, from_file=True)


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
def patch(project: Project, kind: KindName, name: str, docstring: Patch) -> None:
    """A strategic merge patch, or a merge patch for a custom kind."""
    project.patch(kind, name, docstring, strict=True)


@when("I dry-run:")
def dry_run(project: Project, docstring: TrialObjects) -> None:
    """Each object passes through admission, and nothing is stored."""
    for item in docstring:
        project.dry_run(item, as_outcome=True)


@when('I dry-run a patch of {kind} "{name}" with:')
def dry_run_patch(project: Project, kind: KindName, name: str, docstring: Patch) -> None:
    """The same, for a patch."""
    project.dry_run_patch(kind, name, docstring)


@when('I patch the status of {kind} "{name}" with:')
def patch_status(project: Project, kind: KindName, name: str, docstring: Patch) -> None:
    """Patch the status subresource. The YAML may start with "status:" or leave it out."""
    project.patch(kind, name, docstring if "status" in docstring else {"status": docstring}, "status", strict=True)


@when('I label {kind} "{name}" with "{pairs}"')
def label(project: Project, kind: KindName, name: str, pairs: Labels) -> None:
    """Add labels, or change their values."""
    project.patch(kind, name, {"metadata": {"labels": pairs}})


@when('I delete {kind} "{name}"')
def delete(project: Project, kind: KindName, name: str) -> None:
    """Delete one object. The next write waits until its room has come back."""
    project.delete(kind, name)


@when('I delete the {kind} labelled "{selector}"')
def delete_labelled(project: Project, kind: KindName, selector: str) -> None:
    """Delete as a collection. At least one object must match."""
    project.delete_labelled(kind, selector)


@then('{kind} "{name}" has:')
def has_fields(project: Project, kind: KindName, name: str, docstring: Fields) -> None:
    """Wait for these fields. List items match in any order; null means absent, and {} or [] means empty."""
    project.check_absences(kind, docstring)

    def check(item: Json) -> str | None:
        item = project.kind(kind).typed(item)  # the items of a list do not say
        rows = [shown_difference(item, list(row)) for row in differences(docstring, item)]
        return columns([["field", "expected", "last seen"], *rows]) if rows else None

    project.wait(kind, name, check)


@then('{kind} "{name}" does not exist')
def does_not_exist(project: Project, kind: KindName, name: str) -> None:
    """Wait until there is no such object. The scenario must have used the name, or that of the workload behind it."""
    project.wait_for_absence(kind, name)


@then("the project holds {count} {kind}")
def holds(project: Project, count: int, kind: KindName) -> None:
    """Wait until there are exactly so many."""

    def check(items: list[Json]) -> str | None:
        names = ", ".join([*map(name_of, items[:_MOST_NAMES]), *(["..."] if items[_MOST_NAMES:] else [])])
        return None if len(items) == count else f"It holds {len(items)}: {names or 'none'}."

    with naming_shortfalls(project):
        project.wait_for_names(kind, check)


@then('listing {kind} labelled "{selector}" across projects gives "{names}"')
def listed_across_projects(project: Project, kind: KindName, selector: str, names: str) -> None:
    """One cluster-wide list. Put ${namespace} into the label, so that only the scenario's objects match."""
    if project.namespace not in selector:
        raise Slip("the selector could match other tenants' objects: put ${namespace} into it")

    def check(items: list[Json]) -> str | None:
        seen = sorted(map(name_of, items))
        return (
            None
            if seen == sorted(map(str.strip, names.split(",")))
            else f"The list has: {', '.join(seen) or 'nothing'}."
        )

    project.wait_for_names(kind, check, {"labelSelector": selector}, everywhere=True)
