"""Claims, and the classes that they name. A class "gold" is really ${namespace}-gold, which provisions nothing."""

import secrets

from quotaspec.kube.waiting import Subject
from quotaspec.model.kinds import STORAGE_CLASSES
from quotaspec.model.pods import NO_PROVIDER, claim_spec, expandable_class, manifest, volume_for
from quotaspec.policy.binding import await_phase
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Quantity
from quotaspec.steps.sentences import creation, given, when

_CLAIMS = "persistentvolumeclaims"


def _claim(project: Project, name: str, size: str, storage_class: str = "manual", **fields: object) -> None:
    project.create(manifest(_CLAIMS, name, spec={**claim_spec(size, project.own(storage_class)), **fields}))


def _await_phase(project: Project, kind: str, name: str, phase: str) -> None:
    await_phase(project.api, Subject(project.kind(kind), project.current, name), phase, project.timeout)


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
    _bind(project, name, size, "manual", volumeAttributesClassName=project.own(attributes))


@creation('a bound claim "{name}" of {size} in class "{storage_class}"')
def bound_claim_in_class(project: Project, name: str, size: Quantity, storage_class: str) -> None:
    """The same, in a class that is made for it and lets it grow."""
    _bind(project, name, size, _expandable(project, storage_class))


@creation('a bound claim "{name}" of {size} in class "{storage_class}" with attributes class "{attributes}"')
def bound_claim_with_both(project: Project, name: str, size: Quantity, storage_class: str, attributes: str) -> None:
    """The same, with volumeAttributesClassName."""
    _bind(project, name, size, _expandable(project, storage_class), volumeAttributesClassName=project.own(attributes))


def _expandable(project: Project, storage_class: str) -> str:
    if not project.has_made(STORAGE_CLASSES, project.own(storage_class)):
        project.create(expandable_class(project.own(storage_class)))
    return storage_class


def _bind(project: Project, name: str, size: str, storage_class: str, **fields: object) -> None:
    spec = {**claim_spec(size, project.own(storage_class)), **fields}
    volume = project.own(f"{name}-{secrets.token_hex(2)}")  # a claim of that name may have had one before
    if project.create(volume_for(volume, project.current, name, spec)).accepted:
        _await_phase(project, "persistentvolumes", volume, "Available")  # else the claim waits 15 s for a second look
        if project.create(manifest(_CLAIMS, name, spec={**spec, "volumeName": volume})).accepted:
            _await_phase(project, _CLAIMS, name, "Bound")


@when('I make "{name}" the default storage class')
def default_class(project: Project, name: str) -> None:
    """Create the class as the cluster's default, which needs disruption."""
    metadata = {"name": project.own(name), "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
    project.create({"kind": "storageclasses.storage.k8s.io", "metadata": metadata, "provisioner": NO_PROVIDER})
