"""Reading a kubectl or oc line. Only flags that are known to stay inside the scenario's namespace are taken."""

import re
import shlex
from dataclasses import dataclass

from quotaspec.model.errors import BadInput

PACKAGES = {"kubectl": "kubernetes-client", "oc": "openshift-cli"}
READING = ("get", "describe")
WRITING = ("create", "delete", "label", "annotate", "patch", "scale", "set", "run", "expose", "rollout")
_SUBCOMMANDS = {
    "set": "env image resources selector serviceaccount sa subject probe triggers volume volumes deployment-hook",
    "rollout": "history latest pause restart resume retry status undo cancel",
}
_SWITCHES = """
    all append-hash command force help ignore-not-found list no-headers now overwrite show-events show-kind
    show-labels show-managed-fields save-config output-patch record local server-print allow-missing-template-keys
    add remove auto manual liveness readiness startup pre mid post lookup-local rm expose quiet
    again confirm read-only remove-all from-config
    cascade dry-run validate wait watch
""".split()  # noqa: SIM905
_VALUED = """
    output selector field-selector label-columns sort-by template chunk-size subresource field-manager timeout
    request-timeout grace-period resource-version replicas current-replicas revision to-revision type patch hard scopes
    from-literal docker-server docker-username docker-password docker-email image image-pull-policy restart port
    target-port protocol name labels annotations annotation env containers container prefix keys limits requests tcp
    node-port clusterip cluster-ip external-name external-ip load-balancer-ip session-affinity schedule verb resource
    resource-name role clusterrole serviceaccount group min-available max-unavailable rule class default-backend
    from-image get-url open-tcp mount-path claim-name claim-size claim-class secret-name configmap-name hostname path
    from user overrides override-type service claim-mode sub-path default-mode failure-policy environment volumes
    initial-delay-seconds period-seconds timeout-seconds failure-threshold success-threshold insecure-policy
""".split()  # noqa: SIM905
_SHORT = {
    **{"o": "output", "l": "selector", "L": "label-columns", "p": "patch", "c": "containers", "e": "env"},
    **{"r": "replicas", "m": "mount-path"},
}
# Elsewhere --user picks other credentials, --overrides can change the kind, and --watch never ends.
_ONLY_IN = {"user": ("rolebinding", "subject"), "overrides": ("run",), "watch": ("status",)}
_TAKE_A_COMMAND = (
    "run",
    "deployment",
    "deploy",
    "deploymentconfig",
    "dc",
    "job",
    "cronjob",
    "cj",
    "probe",
    "deployment-hook",
)
_TAKE_PAIRS = ("label", "annotate", "env", "image")  # key=value, or key- to remove it


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    flags: tuple[tuple[str, str], ...]
    operands: tuple[int, ...]  # where the words are that are no flags, after the verb and its subcommand
    subcommand: str

    @property
    def program(self) -> str:
        return self.words[0]

    @property
    def verb(self) -> str:
        return self.words[1]

    @property
    def writes(self) -> bool:
        return self.verb in WRITING

    @property
    def targets(self) -> list[int]:
        """Where the words are that name kinds: the first operand, or each one that is written kind/name."""
        if self.verb in ("create", "run"):
            return []
        named = list(self.operands[:-1] if self.subcommand == "selector" else self.operands)
        if (self.subcommand or self.verb) in _TAKE_PAIRS:
            named = [at for at in named if not re.search(r"=|-$", self.words[at])]
        return [at for at in named if at == named[0] or "/" in self.words[at]]

    def values(self, *flags: str) -> list[str]:
        return [value for flag, value in self.flags if flag in flags]


def read_command(text: str) -> Command:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise BadInput(f"cannot split the command into words: {error}") from None
    if len(words) < 2 or words[0] not in PACKAGES or words[1] not in (*READING, *WRITING):
        raise BadInput(f"a command is kubectl or oc, then one of: {', '.join(READING + WRITING)}")
    if operator := next((word for word in words if word in ("|", "||", "&&", ";", ">", "<")), None):
        raise BadInput(f'there is no shell, so "{operator}" has no meaning: use a step for each command')
    subcommand = "".join(words[2:3]) if words[1] in ("create", *_SUBCOMMANDS) else ""
    flags, operands = _split(words, subcommand)
    if subcommand.startswith("-"):  # kubectl would take the next word for the flag's value, even after a switch
        raise BadInput(f"put the flags after what to {words[1]}")
    if words[1] in _SUBCOMMANDS and subcommand not in _SUBCOMMANDS[words[1]].split():
        raise BadInput(f"{words[1]} takes one of: {', '.join(_SUBCOMMANDS[words[1]].split())}")
    command = Command(tuple(words), tuple(flags), tuple(operands), subcommand)
    _check_output(command)
    return command


def _split(words: list[str], subcommand: str) -> tuple[list[tuple[str, str]], list[int]]:
    flags, operands = [], []
    action, start = (subcommand, 3) if subcommand[:1].isalpha() else (words[1], 2)
    rest = iter(enumerate(words[start:], start))
    for at, word in rest:
        if word == "--" and action in _TAKE_A_COMMAND:  # for any other, what follows would be more operands
            break
        if not word.startswith("-"):
            operands.append(at)
            continue
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
        else:
            name, equals, value = _SHORT.get(word[1:2], ""), word[2:], word[2:].removeprefix("=")
        name = name.replace("_", "-")
        if name not in (*_SWITCHES, *_VALUED) or action not in _ONLY_IN.get(name, (action,)):
            flag = word.partition("=")[0] if word.startswith("--") else word[:2]
            raise BadInput(f"{flag} is not allowed: the command runs as the run's user, in the scenario's namespace")
        flags.append((name, value if equals or name in _SWITCHES else next(rest, (0, ""))[1]))
    return flags, operands


def _check_output(command: Command) -> None:
    formats = command.values("output")
    if any(re.search(r"(template|path|columns)-?file", each.lower()) for each in formats):
        raise BadInput("an output format from a file is not allowed: write it out")
    kinds = [command.subcommand, *(part for at in command.targets for part in command.words[at].split(","))]
    about_secrets = any(re.match(r"secrets?\b", kind.lower()) for kind in (*kinds, *command.values("subresource")))
    shows_values = (
        command.verb == "patch"
        or set(formats) - {"name", "wide"}
        or command.values("template")
        or (command.verb == "annotate" and command.values("list"))  # kubectl apply keeps a copy in an annotation
    )
    if command.subcommand == "token" or (about_secrets and shows_values):
        raise BadInput("this command could put a credential into the report: use a step with YAML instead")
