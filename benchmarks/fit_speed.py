"""The figures of docs/fit.md: python benchmarks/fit_speed.py [--app PATH] [--steady N]

Without --app, the application is a generated one of Online Boutique's size: 12 deployments, with services and accounts.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from baselines import bare_start
from soak import busy_cores
from speed import QUOTASPEC, SCRATCH, cluster, median, seconds, show


def application(deployments: int, replicas: int, *, with_services: bool) -> Path:
    items = []
    for number in range(deployments):
        name, labels = f"app-{number}", {"app": f"app-{number}"}
        size = {
            "requests": {"cpu": f"{100 + number % 5 * 10}m", "memory": "64Mi"},
            "limits": {"cpu": "240m", "memory": "128Mi"},
        }
        pod = {"containers": [{"name": "app", "image": "example.invalid/app", "resources": size}]}
        spec = {
            "replicas": replicas,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        }
        items.append({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})
        if with_services:
            service = {"selector": labels, "ports": [{"port": 80}]}
            items.append({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": service})
            items.append({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}})
    return _saved(f"app-{deployments}", items)


def policy(cpu: int) -> str:
    quota = {"hard": {"requests.cpu": cpu, "limits.cpu": cpu, "requests.memory": "1Ti", "limits.memory": "1Ti"}}
    defaults = {"defaultRequest": {"cpu": "200m", "memory": "256Mi"}, "default": {"cpu": "500m", "memory": "1Gi"}}
    specs = {"ResourceQuota": quota, "LimitRange": {"limits": [{"type": "Container", **defaults}]}}
    items = [
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": "p"}, "spec": spec} for kind, spec in specs.items()
    ]
    return f"--policy={_saved(f'policy-{cpu}', items)}"


def _saved(name: str, items: list[dict]) -> Path:
    path = SCRATCH / f"{name}.yaml"
    path.write_text("\n---\n".join(map(json.dumps, items)))
    return path


def speed(app: Path) -> None:
    fit = [*QUOTASPEC, "fit", str(app)]
    bare = median(bare_start, 5)
    for verdict, cpu in (("fits", 8), ("is slowed", 4)):
        cold = median(lambda cpu=cpu: seconds(*fit, policy(cpu), "--cluster=local"), 5)
        show(
            f"its rollout {verdict}, cluster start included",
            f"{cold:.1f} s: {cold / bare:.1f}x a bare start of {bare:.1f} s",
            "2x",
        )
        with cluster() as (kubeconfig, _):
            warm = median(lambda cpu=cpu, path=kubeconfig: seconds(*fit, policy(cpu), f"--kubeconfig={path}"), 5)
        show("the same on a running cluster", f"{warm:.1f} s", "1.5 s")


def large() -> None:
    command = [
        *QUOTASPEC,
        "fit",
        str(application(200, 5, with_services=False)),
        policy(1000),
        "--cluster=local",
        "--json",
    ]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        stages = json.loads(run.stdout.read())["stages"]
        megabytes = os.wait4(run.pid, os.WUNTRACED)[2].ru_maxrss / 1024
    pods = ", then ".join(f"{stage['needs']['pods']} pods" for stage in stages.values())
    show(
        f"200 deployments of 5 pods ({pods})",
        f"{time.perf_counter() - started:.0f} s, {megabytes:.0f} MB",
        "30 s, 300 MB",
    )


def steady(app: Path, runs: int) -> int:
    """Whether every run gives the same verdicts and needs, while a busy loop runs on each core."""
    answers = set()
    with busy_cores():
        for first in range(0, runs, 10):
            with cluster() as (kubeconfig, _):
                for _ in range(min(10, runs - first)):
                    command = [*QUOTASPEC, "fit", str(app), policy(4), f"--kubeconfig={kubeconfig}", "--json"]
                    stages = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["stages"]
                    answers.add(
                        json.dumps([[stage["verdict"], stage["needs"]] for stage in stages.values()], sort_keys=True)
                    )
    print(f"{runs} runs gave {len(answers)} distinct answer(s):", *answers, sep="\n")
    return int(len(answers) != 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--app", type=lambda name: Path(name).resolve())
    parser.add_argument("--steady", type=int, metavar="N", help="instead, compare the answers of N runs under load")
    options = parser.parse_args()
    app = options.app or application(12, 1, with_services=True)
    if options.steady:
        return steady(app, options.steady)
    speed(app)
    large()
    return 0


if __name__ == "__main__":
    sys.exit(main())
