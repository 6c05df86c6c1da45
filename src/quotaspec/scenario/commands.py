"""Running kubectl or oc inside a scenario's namespace: an argument list, never a shell."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from quotaspec.clusters import packages
from quotaspec.inputs.command_lines import PACKAGES, Command
from quotaspec.inputs.pairs import read_pairs
from quotaspec.kube.discovery import Kind
from quotaspec.model.answer import Answer, command_status
from quotaspec.model.errors import Broken
from quotaspec.model.kinds import PODS, QUOTAS, SERVICES, Role
from quotaspec.model.pods import pod_spec
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.settling import Change
from quotaspec.scenario.ownership import ANY_KIND
from quotaspec.scenario.record import Record
from quotaspec.scenario.writing import Write, Writer

_CHANGES = {"create": Change.CREATED, "run": Change.CREATED, "delete": Change.DELETED}
_LEAST_SECONDS = 30


def run(command: Command, writer: Writer, record: Record, seconds: float) -> Answer:
    """Run a command. A refusal is given as the status that caused it, and the output as the message."""
    cluster, ownership = writer.cluster, writer.ownership
    for value in command.values("from-literal", "docker-password") if command.subcommand == "secret" else ():
        record.redactor.remember(value.partition("=")[2] or value)
    words, kinds = _pinned(command, cluster) if command.writes else (list(command.words), [])
    if reason := _disruption(command, kinds, cluster):
        ownership.disrupt(f'"{command.program} {command.verb}" of {reason}')
    change = _CHANGES.get(command.verb, Change.EDITED)
    writer.catch_up(lambda: writer.settling.settle(usage=True))
    writer.enforcement.before_command(ownership.current, kinds)
    if hard := command.values("hard"):
        writer.enforcement.before(cluster.kinds[QUOTAS], ownership.current, {"spec": {"hard": read_pairs(hard[-1])}})
    names = [command.words[at].rpartition("/")[2] for at in command.operands]
    for kind in kinds:
        writer.note_write(kind, "", change)
    answer = _execute(words, writer, max(seconds, _LEAST_SECONDS))
    record.add(answer)
    writer.outcomes.conclude(answer)
    if kinds:
        ownership.use(kinds[0].resource if len(kinds) == 1 else ANY_KIND, *names, *command.values("name"))
    if answer.accepted and not set(command.values("dry-run")) - {"none"}:
        for kind in kinds:
            _note_effect(writer, kind, change, names[-1] if names else "")
    return answer


def _note_effect(writer: Writer, kind: Kind, change: Change, name: str) -> None:
    cluster, namespace = writer.cluster, writer.ownership.current
    if change is Change.CREATED:
        writer.ownership.add(kind, namespace, name)
        if cluster.facts(kind).pod_at is not None:  # a command's pods state no resources
            writer.sent.append(Write("POST", kind, namespace, body={"spec": pod_spec()}))
    writer.after(kind, namespace, change, None, shows_object=True)


def _pinned(command: Command, cluster: Cluster) -> tuple[list[str], list[Kind]]:
    """The words with each kind under its full name, so that kubectl changes only the kinds that were checked."""
    words, kinds = list(command.words), []
    if command.verb in ("create", "run"):
        kinds = [cluster.kinds[command.subcommand or PODS]]
    for at in command.targets:
        written, slash, name = words[at].partition("/")
        named = [kind for each in written.split(",") for kind in _resolve(each, cluster)]
        words[at] = ",".join(kind.full_name for kind in named) + slash + name
        kinds += named
    if not kinds:
        raise Broken(f"{command.program} {command.verb} names no kind")
    for kind in kinds:
        if not kind.namespaced:
            raise Broken(f'"{kind.resource}" is a cluster-wide kind, which a command may read but not change')
    return words, [*kinds, cluster.kinds[SERVICES]] if command.verb == "expose" else kinds


def _resolve(word: str, cluster: Cluster) -> list[Kind]:
    """A kind, or those of a category such as "all" that live in a namespace."""
    if kind := cluster.kinds.find(word):
        return [kind]
    members = [kind for kind in cluster.kinds.all() if word in kind.categories and kind.namespaced]
    return [kind for kind in members if "delete" in kind.verbs] or [cluster.kinds[word]]


def _disruption(command: Command, kinds: list[Kind], cluster: Cluster) -> str | None:
    """What a command makes is not seen beforehand, so it may make only what is harmless in any form."""
    if not command.writes or command.verb == "delete":
        return None
    facts = [cluster.facts(kind) for kind in kinds]
    if command.verb in ("patch", "expose") or command.subcommand.startswith("volume"):
        return "an object that cannot be checked beforehand"
    if command.verb in ("create", "run") and facts[0].pod_at is not None:
        return "pods that could be scheduled"
    if kinds[0].resource == SERVICES and "loadbalancer" in command.words:
        return "a load balancer"
    return next((f"a {kind.kind}" for kind, each in zip(kinds, facts, strict=True) if each.role is Role.UNKNOWN), None)


def _execute(words: list[str], writer: Writer, seconds: float) -> Answer:
    cluster, handle = writer.cluster, writer.cluster.handle
    place = [f"--kubeconfig={handle.kubeconfig}", f"--namespace={writer.ownership.current}"]
    place.append(f"--cache-dir={cluster.folder / 'kubectl'}")
    if handle.context:
        place.append(f"--context={handle.context}")
    if writer.sender is not writer.api:
        place.append(f"--as={writer.sender.user}")
    try:
        done = subprocess.run(
            [_program(words[0], handle.programs), *place, *words[1:]],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "KUBERC": "off"},
            timeout=seconds,
            text=True,
            errors="replace",
        )
    except subprocess.TimeoutExpired:
        raise Broken(f"{words[0]} did not finish in {seconds:g} s") from None
    output = done.stdout.strip()
    status = command_status(output) if done.returncode else 200
    if status is None:
        raise Broken(f"{words[0]} exited with {done.returncode}, but not because of a refusal:\n{output}")
    return Answer("RUN", shlex.join(words), None, status, {"message": output})


def _program(name: str, programs: str | None) -> str:
    beside_servers = shutil.which(name, path=programs) if programs else None
    return beside_servers or shutil.which(name) or str(Path(packages.install(name, [PACKAGES[name]])) / name)
