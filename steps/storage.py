"""Claims, and the classes that they name. A class "gold" is really ${namespace}-gold, which provisions nothing."""

from quotaspec.model.fields import Json, dig
from quotaspec.model.pods import claim_spec, manifest
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Quantity
from quotaspec.steps.sentences import creation, given, when

_CLAIMS = "persistentvolumeclaims"
_DRIVER = "quotaspec.invalid"


def _claim(project: Project, name: str, size: str, storage_class: str = "manual", **fields: object) -> None:
    project.create(manifest(_CLAIMS, name, spec={**claim_spec(size, project.own(storage_class)), **fields}))


def _await_phase(project: Project, kind: str, name: str, phase: str) -> None:
    def check(item: Json) -> str | None:
        return None if (seen := dig(item, "status", "phase")) == phase else f'"{name}" is {seen}, not {phase}.'

    project.wait(kind, name, check)


@creation('a claim "{name}" of {size}')
def claim(project: Project, name: str, size: Quantity) -> None:
    """A PersistentVolumeClaim in the class "manual". It stays pending."""
    _claim(project, name, size)


@creation('a claim "{name}" of {size} in class "{storage_class}"')
def claim_in_class(project: Project, name: str, size: Quantity, storage_class: str) -> None:
    """The class need not exist."""
    _claim(project, name, size, storage_class)


@creation('a claim "{name}" of {size} with no class')
def claim_without_class(project: Project, name: str, size: Quantity) -> None:
    """It gets the cluster's default class, if there is one, so it needs disruption."""
    _claim(project, name, size, storageClassName=None)


@creation('a claim "{name}" of {size} with attributes class "{attributes}"')
def claim_with_attributes(project: Project, name: str, size: Quantity, attributes: str) -> None:
    """Sets volumeAttributesClassName."""
    _claim(project, name, size, volumeAttributesClassName=project.own(attributes))


@given('a bound claim "{name}" of {size} with attributes class "{attributes}"')
def bound_claim(project: Project, name: str, size: Quantity, attributes: str) -> None:
    """Bound to a PersistentVolume that has no storage behind it, so it needs disruption."""
    volume = {
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": size},
        "csi": {"driver": _DRIVER, "volumeHandle": project.own(name)},
        "storageClassName": project.own("manual"),
        "volumeAttributesClassName": project.own(attributes),
    }
    project.create(manifest("persistentvolumes", project.own(name), spec=volume))
    _await_phase(project, "persistentvolumes", name, "Available")  # else the claim waits 15 s for a second look
    claim_with_attributes(project, name, size, attributes)
    _await_phase(project, _CLAIMS, name, "Bound")


@when('I make "{name}" the default storage class')
def default_class(project: Project, name: str) -> None:
    """Create the class as the cluster's default, which needs disruption."""
    metadata = {"name": project.own(name), "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
    project.create({"kind": "storageclasses.storage.k8s.io", "metadata": metadata, "provisioner": f"{_DRIVER}/none"})
