"""A violation as a feature file, in the suite's own sentences."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from quotaspec.explore.laws import WORDING, Law, Violation
from quotaspec.explore.operations import OVERHEAD, OWN, SANDBOX, WORDS, Action, Operation, as_written
from quotaspec.explore.playground import Move
from quotaspec.model import kinds
from quotaspec.model.answer import Answer, Cause
from quotaspec.model.fields import Json, dig
from quotaspec.model.kinds import CLAIMS, LIMIT_RANGES, PODS, QUOTAS, RESOURCE_CLAIMS, SERVICES
from quotaspec.model.pods import IMAGE, affinity, containers_of
from quotaspec.model.text import clauses, columns

_BOUNDS = {"min": "min", "defaultRequest": "default request", "default": "default", "max": "max"}
_BOUNDS["maxLimitRequestRatio"] = "max ratio"
_TYPES = {
    PODS: ("v1", "Pod"),
    CLAIMS: ("v1", "PersistentVolumeClaim"),
    SERVICES: ("v1", "Service"),
    kinds.SECRETS: ("v1", "Secret"),
    kinds.CONFIG_MAPS: ("v1", "ConfigMap"),
    kinds.GADGETS: ("quotaspec.example.com/v1", "Gadget"),
    RESOURCE_CLAIMS: ("resource.k8s.io/v1", "ResourceClaim"),
}


@dataclass(frozen=True)
class Step:
    keyword: str
    text: str
    under: str = ""  # a table, or YAML


def feature_file(violation: Violation, origin: str) -> str:
    lines, keyword = [], ""
    for step in steps_of(violation):
        lines.append(f"    {'And' if step.keyword == keyword else step.keyword} {step.text}")
        lines += textwrap.indent(step.under, " " * 6).splitlines()
        keyword = step.keyword
    story = f"{origin} What it saw at the last step: {as_written(violation.seen).rstrip('.')}."
    return "\n".join(
        [
            f"Feature: {WORDING[violation.law]}",
            *textwrap.wrap(story, 120, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False),
            "",
            f"  @cause:{violation.cause}",
            f"  Scenario: {violation.way.replace('/', ', ').replace('-', ' ').capitalize()}",
            *lines,
            "",
        ]
    )


def steps_of(violation: Violation) -> list[Step]:
    *earlier, last = violation.moves
    steps = []
    if any(SANDBOX in str(move.operation.body) for move in violation.moves):
        steps.append(Step("Given", f'a runtime class "{SANDBOX}" with an overhead of {_amounts(OVERHEAD)}'))
    for move in earlier:
        is_set_up = (
            move.answer.accepted and not move.operation.dry_run and all(each.keyword == "Given" for each in steps)
        )
        steps.append(_action(move.operation, "Given" if is_set_up else "When"))
        if not move.answer.accepted or move.operation.dry_run:
            steps.append(_outcome(move.answer))
    return [*steps, _action(last.operation, "When"), *_expectations(violation, last)]


def _expectations(violation: Violation, last: Move) -> Iterator[Step]:
    if violation.usage:
        if not last.answer.accepted:
            yield _outcome(last.answer)
        yield Step("Then", f'quota "{violation.usage[0]}" has used {_amounts(violation.usage[1])}')
    elif violation.fields:
        yield Step("Then", f"{_subject(last.operation)} has:", _yaml(violation.fields))
    elif violation.law is Law.TRUE_DRY_RUN:
        yield _outcome(violation.moves[-2].answer)
    else:
        yield Step("Then", f"the request is {'refused' if last.answer.accepted else 'accepted'}")


def _outcome(answer: Answer) -> Step:
    if answer.accepted:
        return Step("Then", "the request is accepted")
    if answer.cause is Cause.NAME_TAKEN:
        return Step("Then", "the request fails because the name is taken")
    words = min(clauses(answer.message.partition("\n")[0]))  # a diff of the object may follow
    return Step("Then", f'the request is refused with "{as_written(words).lstrip("[")}"')


def _action(operation: Operation, keyword: str) -> Step:
    if operation.dry_run:
        if operation.creates:
            return Step(keyword, "I dry-run:", _yaml(_manifest(operation)))
        return Step(keyword, f"I dry-run a patch of {_subject(operation)} with:", _yaml(operation.body))
    if not operation.creates:
        return Step(keyword, *_edit(operation))
    if thing := _thing(operation):
        return Step(keyword, thing if keyword == "Given" else f"I create {thing}", _limits(operation))
    return Step(keyword, "these objects:" if keyword == "Given" else "I create:", _yaml(_manifest(operation)))


def _edit(operation: Operation) -> tuple[str, str]:
    subject, body = _subject(operation), operation.body
    spec, hard = body.get("spec") or {}, dig(body, "spec", "hard") or {}
    match operation.action:
        case Action.DELETE:
            return f"I delete {subject}", ""
        case Action.REPORT:
            return f"the node reports {subject} as {body['phase']}", ""
        case Action.STATUS:
            return f"I patch the status of {subject} with:", _yaml(body["status"])
        case Action.DEADLINE:
            return f"I set the deadline of {subject} to {spec['activeDeadlineSeconds']} seconds", ""
        case Action.RESIZE:
            return _resize(subject, containers_of(spec))
        case Action.LIMITS:
            return f"I change {subject} to:", _limits(operation)
        case Action.HARD if None not in hard.values():
            return f"I set {subject} to {_amounts(hard)}", ""
        case Action.METADATA if "labels" in body["metadata"]:
            return f'I label {subject} with "{_amounts(body["metadata"]["labels"])}"', ""
    return f"I patch {subject} with:", _yaml(body)


def _resize(subject: str, containers: list[Json]) -> tuple[str, str]:
    if len(containers) == 1:
        return f'I resize container "{containers[0]["name"]}" of {subject} to {_resources(containers[0])}', ""
    sides = [side for side in ("requests", "limits") if any(dig(each, "resources", side) for each in containers)]
    rows = [[each["name"], *(_amounts(dig(each, "resources", side) or {}) for side in sides)] for each in containers]
    return f"I resize {subject} to:", _table([["container", *sides], *rows])


def _thing(operation: Operation) -> str | None:
    """What follows "I create", where a sentence can say all of it."""
    spec, name = operation.body.get("spec") or {}, f'"{operation.name}"'
    if operation.resource == PODS:
        return (traits := _traits(spec)) and f"a pod {name} with {traits}"
    if operation.resource == QUOTAS:
        terms = dig(spec, "scopeSelector", "matchExpressions") or ()
        scopes = [
            f"{each['scopeName']} {each['operator']} {_plain(', '.join(each.get('values', ())))}".strip()
            for each in terms
        ]
        scoped = " and ".join([*spec.get("scopes", ()), *scopes])
        return f"a quota {name} of {_amounts(spec['hard'])}" + (f" scoped to {scoped}" if scoped else "")
    if operation.resource == CLAIMS:
        return _claim(operation, spec)
    if operation.resource == SERVICES:
        count = len(spec.get("ports", ()))
        usual = {"type": spec["type"], "ports": [{"name": f"p{at}", "port": 80 + at} for at in range(count)]}
        return f"a {spec['type']} service {name} with {count} port{'s' * (count != 1)}" if spec == usual else None
    if operation.resource == LIMIT_RANGES:
        return f"a limit range {name} with:"
    return None if spec else f"a {WORDS[operation.resource]} {name}"


def _claim(operation: Operation, spec: Json) -> str | None:
    claim = f'claim "{operation.name}" of {dig(spec, "resources", "requests", "storage")}'
    storage_class, attributes = (
        _plain(spec.get("storageClassName") or ""),
        _plain(spec.get("volumeAttributesClassName", "")),
    )
    if operation.action is Action.BIND:
        more = f' with attributes class "{attributes}"' if attributes else ""
        return f'a bound {claim} in class "{storage_class}"{more}'
    if attributes:
        return f'a {claim} with attributes class "{attributes}"' if storage_class == "manual" else None
    return f'a {claim} in class "{storage_class}"' if storage_class else f"a {claim} with no class"


def _traits(spec: Json) -> str | None:
    first, *others = spec["containers"]
    phrases = [_resources(first), *(f'a container "{each["name"]}" with {_resources(each)}' for each in others)]
    for each in spec.get("initContainers", ()):
        sort = "a sidecar" if "restartPolicy" in each else "an init container"
        phrases.append(f'{sort} "{each["name"]}" with {_resources(each)}')
    reaches = spec.get("affinity") != affinity({})["affinity"]
    whole = spec.get("resources") or {}
    worded = {
        "activeDeadlineSeconds": f"a deadline of {spec.get('activeDeadlineSeconds')} seconds",
        "priorityClassName": f'priority class "{spec.get("priorityClassName")}"',
        "runtimeClassName": f'runtime class "{SANDBOX}"',
        "affinity": "affinity to a named namespace" if reaches else "affinity within its namespace",
        "resources": f"pod-level requests {_amounts(whole['requests'])}"
        if "requests" in whole
        else "empty pod-level resources",
    }
    return (
        None if "limits" in whole else " and ".join([*phrases, *(worded[field] for field in worded if field in spec)])
    )


def _manifest(operation: Operation) -> Json:
    api_version, kind = _TYPES[operation.resource]
    spec = dict(operation.body.get("spec") or {})
    if operation.resource == CLAIMS:
        spec = {"accessModes": ["ReadWriteOnce"], **spec}
    for field in {"containers", "initContainers"} & spec.keys():
        spec[field] = [{**each, "image": IMAGE} for each in spec[field]]
    whole = {"apiVersion": api_version, "kind": kind, "metadata": {"name": operation.name}, "spec": spec}
    return {field: value for field, value in whole.items() if value}


def _limits(operation: Operation) -> str:
    entries = dig(operation.body, "spec", "limits") or ()
    bounds = [bound for bound in _BOUNDS if any(bound in entry for entry in entries)]
    rows = [
        [entry["type"], resource, *(dig(entry, bound, resource) or "" for bound in bounds)]
        for entry in entries
        for resource in dict.fromkeys(name for bound in bounds for name in entry.get(bound, ()))
    ]
    return _table([["type", "resource", *map(_BOUNDS.__getitem__, bounds)], *rows]) if rows else ""


def _subject(operation: Operation) -> str:
    return f'{WORDS[operation.resource]} "{operation.name}"'


def _resources(container: Json) -> str:
    sides = (container.get("resources") or {}).items()
    return " and ".join(f"{side} {_amounts(amounts)}" for side, amounts in sides) or "no resources"


def _amounts(amounts: Json) -> str:
    return ", ".join(f"{key}={amount}" for key, amount in amounts.items())


def _plain(name: str) -> str:
    return name.replace(f"{OWN}-", "")


def _table(rows: list[list[str]]) -> str:
    return columns([[*(f"| {cell}" for cell in row), "|"] for row in rows], gap=" ")


def _yaml(value: Json) -> str:
    return f'"""\n{yaml.safe_dump(value, default_flow_style=None, sort_keys=False, width=100)}"""'
