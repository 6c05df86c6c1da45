"""The figures of docs/audit.md: python benchmarks/audit_speed.py [NAMESPACES...] [--sizes N]

Each namespace has a quota, a limit range and three workloads with 10 pods between them, of random sizes. One in 50 has
drifted usage, and one in 50 no room for a rollout. The audit must find exactly those.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from speed import QUOTASPEC, SCRATCH, cluster, show

from quotaspec.kube.api import Api
from quotaspec.kube.patience import attempts

_WORKLOADS = (("deployments", "web", 3), ("deployments", "worker", 5), ("statefulsets", "db", 2))
_DRIFTED, _FULL = 7, 23  # of each 50


def fill(api: Api, number: int, sizes: int) -> None:
    dice, name = random.Random(number), f"team-{number}"

    def post(path: str, title: str, **fields: object) -> None:
        api.request("POST", path, {"metadata": {"name": title}, **fields}).require()

    post("/api/v1/namespaces", name)
    defaults = {"cpu": f"{dice.randint(1, 8)}", "memory": f"{dice.randint(1, 8)}Gi"}
    post(f"/api/v1/namespaces/{name}/limitranges", "l", spec={"limits": [{"type": "Container", "default": defaults}]})
    post(f"/api/v1/namespaces/{name}/secrets", "s", stringData={"key": "x" * 1000})
    for resource, title, replicas in _WORKLOADS:
        size = dice.randrange(sizes)
        amounts = {"cpu": f"{10 + size % 97 * 10}m", "memory": f"{16 + size // 97 * 16}Mi"}
        container = {
            "name": title,
            "image": "example.invalid/app",
            "resources": {"requests": amounts, "limits": amounts},
        }
        container["env"] = [{"name": f"SETTING_{each}", "value": "x" * 40} for each in range(20)]
        template = {"metadata": {"labels": {"app": title}}, "spec": {"containers": [container]}}
        spec = {"replicas": replicas, "selector": {"matchLabels": {"app": title}}, "template": template}
        at_once = {"podManagementPolicy": "Parallel"} if resource == "statefulsets" else {}
        post(f"/apis/apps/v1/namespaces/{name}/{resource}", title, spec=spec | at_once)


def limit(api: Api, number: int) -> None:
    hard = {"pods": 10 if number % 50 == _FULL else 30, "requests.cpu": 40, "limits.memory": "400Gi", "secrets": 20}
    body = {"metadata": {"name": "q"}, "spec": {"hard": hard}}
    api.request("POST", f"/api/v1/namespaces/team-{number}/resourcequotas", body).require()


def requests_of_audits(api: Api) -> int:
    """Lists, by the server's own count. Its controllers only watch."""
    return sum(
        map(int, re.findall(r'^apiserver_request_total\{.*verb="LIST".*\} (\d+)$', api.ping("/metrics", 60)[1], re.M))
    )


def measure(namespaces: int, sizes: int) -> bool:
    with cluster() as (kubeconfig, _), ThreadPoolExecutor(4) as pool:
        api = Api(kubeconfig)

        def until(done: object) -> None:
            assert any(done() for _ in attempts(900, longest_pause=3))

        list(pool.map(lambda number: fill(api, number, sizes), range(namespaces)))
        until(lambda: len(api.metadata_only().items("/api/v1/pods")) == 10 * namespaces)
        list(pool.map(lambda number: limit(api, number), range(namespaces)))
        until(
            lambda: all(
                each["status"].get("used", {}).get("pods") == "10" for each in api.items("/api/v1/resourcequotas")
            )
        )
        for number in range(_DRIFTED, namespaces, 50):
            path = f"/api/v1/namespaces/team-{number}/resourcequotas/q/status"
            api.request("PATCH", path, {"status": {"used": {"pods": "13"}}}).require()
        before, started = requests_of_audits(api), time.perf_counter()
        command = [*QUOTASPEC, "audit", f"--kubeconfig={kubeconfig}", "--json", "--no-html", f"--out={SCRATCH}/audit"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            answer = json.loads(run.stdout.read())
            megabytes = os.wait4(run.pid, os.WUNTRACED)[2].ru_maxrss / 1024
        figures = f"{time.perf_counter() - started:.0f} s, {megabytes:.0f} MB, {requests_of_audits(api) - before} lists"
    show(f"{namespaces:,} namespaces, {10 * namespaces:,} pods, drawn from {sizes:,} sizes", figures)
    planted = [(f"team-{each}", "usage-wrong") for each in range(_DRIFTED, namespaces, 50)]
    planted += [(f"team-{each}", "cannot-roll-out") for each in range(_FULL, namespaces, 50)]
    found = [(each["namespace"], each["check"]) for each in answer["findings"]]
    if wrong := set(found) ^ set(planted) or answer["not_checked"]:
        print(f"Wrong: {wrong}")
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("namespaces", nargs="*", type=int, default=[100, 1000])
    parser.add_argument("--sizes", type=int, default=3000, help="of pod, to draw each workload's from")
    options = parser.parse_args()
    return int(not all([measure(each, options.sizes) for each in options.namespaces]))  # noqa: C419


if __name__ == "__main__":
    sys.exit(main())
