"""Running kubectl or oc inside a scenario's namespace: an argument list, never a shell."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from quotaspec.clusters import packages
from quotaspec.model.answer import Answer
from quotaspec.model.errors import BadInput, Broken
from quotaspec.scenario.project import Project

_READING = ("get", "describe")
_WRITING = ("create", "delete", "label", "annotate", "patch", "scale", "set", "run", "expose", "rollout")
# Flags that choose another place or identity, touch local files, print credentials or never return.
_FORBIDDEN_FLAG = re.compile(
    r"--(namespace|all-namespaces|(kube)?config|kuberc|context|cluster|user|username|password|server|token|as|as-.*"
    r"|raw|filename|kustomize|overrides|v|vmodule|log.*|profile.*|cache-dir|client-.*|cert.*|key|insecure-.*|tls-.*"
    r"|.*-file|from|watch.*|edit|attach|stdin|tty|privileged|resolve)(=.*)?|-[^-olpc].*",
    re.DOTALL,
)
_PACKAGES = {"kubectl": "kubernetes-client", "oc": "openshift-cli"}
_SERVER_ERROR = re.compile(r"Error from server \(Forbidden\)|is forbidden: |is invalid: ")


def read_command(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise BadInput(f"cannot split the command into words: {error}") from None
    if len(words) < 2 or words[0] not in _PACKAGES or words[1] not in (*_READING, *_WRITING):
        raise BadInput(f"a command is kubectl or oc, then one of: {', '.join(_READING + _WRITING)}")
    for word in words[2:]:
        if _FORBIDDEN_FLAG.fullmatch(word.replace("_", "-")) or re.search(r"(template|path|columns)-?file", word):
            flag = word.partition("=")[0]
            raise BadInput(f"{flag} is not allowed: the command runs as the run's user, in the scenario's namespace")
        if word in ("|", "||", "&&", ";", ">", "<"):
            raise BadInput(f'there is no shell, so "{word}" has no meaning: use a step for each command')
    formatted = any(word.startswith(("-o", "--output", "--template")) for word in words)
    about_secrets = any(re.match(r"secrets?\b", target.lower()) for target in _targets(words))
    if words[1:3] == ["create", "token"] or (about_secrets and (formatted or words[1] == "patch")):
        raise BadInput("this command could put a credential into the report: use a step with YAML instead")
    return words


def run(project: Project, words: list[str]) -> Answer:
    """Run a command. A refusal is given as the 403 that caused it, and the output as the message."""
    handle, writing = project.cluster.handle, words[1] in _WRITING
    if writing:
        _guard(project, words)
    for word in words:
        if literal := re.fullmatch(r"--from-literal=[^=]*=(.*)", word, re.DOTALL):
            project.record.redactor.remember(literal[1])
    project.policies.around_command(project.current, done=False)
    place = [f"--kubeconfig={handle.kubeconfig}", f"--namespace={project.current}"]
    place += [f"--cache-dir={project.cluster.folder / 'kubectl'}"]
    place += [f"--context={handle.context}"] if handle.context else []
    place += [f"--as={project.actor.user}"] if project.actor is not project.api and project.phase == "when" else []
    try:
        done = subprocess.run(
            [_program(words[0], handle.programs), *place, *words[1:]],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "KUBERC": "off"},
            timeout=max(project.timeout, 30),
            text=True,
            errors="replace",
        )
    except subprocess.TimeoutExpired as error:
        raise Broken(f"{words[0]} did not finish in {error.timeout:g} s") from None
    output = done.stdout.strip()
    if done.returncode and not _SERVER_ERROR.search(output):
        raise Broken(f"{words[0]} exited with {done.returncode}, but not because of a refusal:\n{output}")
    answer = Answer("RUN", shlex.join(words), None, 403 if done.returncode else 200, {"message": output})
    project.record.add(answer)
    project.conclude(answer)
    if writing and answer.accepted:
        project.policies.changed("limitranges")
        project.policies.around_command(project.current, done=True)
    return answer


def _targets(words: list[str]) -> list[str]:
    return [part.partition("/")[0] for word in words[2:] if not word.startswith("-") for part in word.split(",")]


def _guard(project: Project, words: list[str]) -> None:
    for target in _targets(words):
        # kubectl also takes a kind with the first letters of its group, so the group is ignored.
        kind = project.cluster.kinds.find(target.partition(".")[0])
        if (kind and not kind.namespaced) or target in ("identity", "useridentitymapping", "clusterquota"):
            raise Broken(f'"{target}" is a cluster-wide kind, which a command may read but not change')
    if words[1] in ("run", "patch", "expose") or re.search(r"loadbalancer|volume|external-ip", " ".join(words), re.I):
        project.disrupt(f'"{words[0]} {words[1]}", which cannot be checked beforehand')


def _program(name: str, programs: str | None) -> str:
    beside_servers = shutil.which(name, path=programs) if programs else None
    return beside_servers or shutil.which(name) or str(Path(packages.install(name, [_PACKAGES[name]])) / name)
