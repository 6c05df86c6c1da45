"""The command line. Each command's module is imported only when it is used, which keeps --help quick."""

import argparse
import functools
import importlib
import io
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from quotaspec import __version__
from quotaspec.inputs.options import OPTIONS, checked, positive, supported_release
from quotaspec.model.errors import BadInput, QuotaspecError
from quotaspec.model.results import Exit
from quotaspec.session import signals

_PATHS = "a feature file, a folder, built-in, FILE:LINE or FILE::TITLE (default: the settings' paths, or built-in)"
_ONE_CLUSTER = (
    "on",
    "cluster",
    "kubernetes",
    "kubeconfig",
    "context",
    "allow-disruption",
    "timeout",
    "pod-node-selector",
    "pod-image",
    "pod-labels",
)
_MANY_RUNS = ("tags", "slow", "jobs", "timeout", "cluster", "out")


def _release_list(text: str) -> None:
    for release in [] if text == "all" else text.split(","):
        supported_release(release.strip())


def _fit_arguments(fit: argparse.ArgumentParser) -> None:
    forms = "a file, a folder, - for standard input, a Helm chart, a kustomization or an OpenShift template"
    repeated: dict[str, Any] = {"action": "append", "default": [], "type": Path}
    fit.add_argument("apps", nargs="+", type=Path, metavar="APP", help=forms)
    fit.add_argument("--policy", metavar="FILE", help="quotas and limit ranges; may be repeated", **repeated)
    fit.add_argument("--from", dest="old", metavar="OLD_APP", help="install this, and roll out to APP", **repeated)
    fit.add_argument("--values", metavar="FILE", help="for a chart or a template; may be repeated", **repeated)
    fit.add_argument("--namespace", metavar="NAME", help="the one to play, of a bundle that spans several")
    fit.add_argument("--nodes", metavar="N", type=positive(int), default=3, help="for daemon sets (default: 3)")
    fit.add_argument("--suggest", action="store_true", help="print the smallest ResourceQuota that fits")
    fit.add_argument("--json", action="store_true", help="print JSON instead")


def _add_option(command: argparse.ArgumentParser, name: str, purpose: str, **more: Any) -> None:
    """One of a run's that means something else here, or a new one."""
    command.add_argument(f"--{name}", **{**OPTIONS.get(name, {}), **more, "help": purpose})


def _audit_arguments(audit: argparse.ArgumentParser) -> None:
    option = functools.partial(_add_option, audit)
    option("kubeconfig", "the cluster to read")
    option("namespace", "may be repeated (default: all that you may list)", metavar="NAME", action="append", default=[])
    option(
        "policy", "list what it would break; may be repeated", metavar="FILE", action="append", default=[], type=Path
    )
    option("json", "print JSON instead", action="store_true")
    option("out", "where results go (default: reports/audit)")
    option("fail-on", "exit 1 if something was not checked", choices=("skipped",))
    option("pause", "between two looks at what seems wrong (default: 5)", **OPTIONS["timeout"] | {"default": 5})
    option("cluster", "the kind of throwaway cluster that recounts (default: local)", choices=("local", "k3s"))
    option("kubernetes", "its release (default: the nearest to the cluster's)")
    option("timeout", "how long its controllers may take (default: 120)")


def _explore_arguments(explore: argparse.ArgumentParser) -> None:
    explore.add_argument("--minutes", metavar="N", type=positive(float), default=3, help="to search for (default: 3)")
    explore.add_argument("--sequences", metavar="N", type=positive(int), help="stop sooner, after so many")
    explore.add_argument("--seed", metavar="N", type=int, help="which sequences are drawn (default: a random one)")
    helps = {
        "out": "feature files go to DIR/found (default: reports/explore)",
        "jobs": "sequences at a time (default: 8)",
        "cluster": "the kind of throwaway cluster (default: local)",
    }
    for name, purpose in helps.items():
        _add_option(explore, name, purpose)


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        "quotaspec",
        description="Run Gherkin scenarios about quotas and limits on real Kubernetes and OpenShift clusters.",
        epilog="Exit status: 0 all as expected; 1 something is wrong; 2 bad usage or input; 3 no cluster.",
    )
    root.add_argument("--version", action="version", version=f"quotaspec {__version__}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, purpose: str, *options: str, paths: str = "") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        sub.set_defaults(command=name, module=module)
        if paths:
            sub.add_argument("paths", nargs=paths, metavar="PATH", help=_PATHS)
        for option in options:
            sub.add_argument(f"--{option}", **OPTIONS[option])
        return sub

    run = command("run", "run", "run scenarios on a cluster", *OPTIONS, paths="*")
    run.add_argument("--list", action="store_true", help="only show what would run")
    run.add_argument("-v", "--verbose", action="store_true", help="print each verdict as it comes")
    for sub in (
        command("matrix", "matrix", "compare releases", *_MANY_RUNS, "fail-on", "no-html", paths="*"),
        command("bisect", "bisect", "find the releases where an outcome changes", *_MANY_RUNS, paths="+"),
        command("prove", "prove", "show that each scenario can fail", *_MANY_RUNS, paths="*"),
    ):
        releases = "such as 1.32,1.33,latest (default: all, one of each minor release)"
        sub.add_argument("--kubernetes", metavar="RELEASES", type=checked(_release_list), default="all", help=releases)
    _fit_arguments(command("fit", "fit", "find out whether an application fits a quota", *_ONE_CLUSTER))
    purpose = "find what is wrong in live namespaces, or what a policy would break"
    _audit_arguments(command("audit", "audit", purpose, "on", "context", "cluster-name", "no-html"))
    _explore_arguments(command("explore", "explore", "hunt for new bugs with random operations", "kubernetes", "fault"))
    command("lint", "lint", "check feature files, with no cluster", paths="*")
    steps = command("steps", "steps", "list the sentences, with an example of each")
    steps.add_argument("word", nargs="?", default="", metavar="WORD", help="only those that mention this")
    steps.add_argument("--markdown", action="store_true", help="as the reference page")
    new = command("new", "new", "write a feature file to start from")
    new.add_argument("name", metavar="NAME", help="its name or path, such as pod-limit or features/pod-limit")
    report = command("report", "report", "render results, or merge those of several runs", "out", "no-html")
    report.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="the --out folder of a run")
    purpose = "remove what killed runs left on a cluster"
    sweep = command("sweep", "sweep", purpose, "on", "kubeconfig", "context", "timeout")
    sweep.add_argument("--dry-run", action="store_true", help="only list it")
    command("up", "up", "keep a local cluster running, and print the path of its kubeconfig", "kubernetes")
    command("down", "up", "stop that cluster")
    return root


def main(arguments: list[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    signals.interrupt_on_endings()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show must not cost the answer
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = getattr(importlib.import_module(f"quotaspec.cli.{options.module}"), options.command)(options)
        sys.stdout.flush()
    except QuotaspecError as error:
        _complain(f"quotaspec: {error}")
        return Exit.BAD_USAGE if isinstance(error, BadInput) else Exit.NO_CLUSTER
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:  # quotaspec steps | head
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception:
        _complain(traceback.format_exc())
        return Exit.WRONG
    return status


def _complain(text: str) -> None:
    from quotaspec.kube.redaction import Redactor

    print(Redactor().text(text), file=sys.stderr)
