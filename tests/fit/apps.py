"""Small applications and policies of our own, and playing them in this process."""

import contextlib
import json

from quotaspec.fit.application import read_application, read_policy
from quotaspec.fit.engine import Fitting
from quotaspec.fit.sources import Rendering
from quotaspec.scenario.project import Project

VERSIONS = {
    "Deployment": "apps/v1",
    "StatefulSet": "apps/v1",
    "DaemonSet": "apps/v1",
    "Job": "batch/v1",
    "CronJob": "batch/v1",
}


def item(kind, name, **fields):
    return {"apiVersion": VERSIONS.get(kind, "v1"), "kind": kind, "metadata": {"name": name}, **fields}


def container(name="app", cpu="100m", **fields):
    return {
        "name": name,
        "image": "example.invalid/app",
        "resources": {"requests": {"cpu": cpu}} if cpu else {},
        **fields,
    }


def workload(kind, name, cpu="100m", pod=None, **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container(cpu=cpu)], **(pod or {})}}
    if kind in ("Job", "CronJob"):
        template["spec"]["restartPolicy"] = "Never"
        job = {"template": template, **spec}
        return item(kind, name, spec=job if kind == "Job" else {"schedule": "0 3 * * *", "jobTemplate": {"spec": job}})
    return item(kind, name, spec={"selector": {"matchLabels": {"app": name}}, "template": template, **spec})


def quota(hard, **spec):
    return item("ResourceQuota", "q", spec={"hard": hard, **spec})


def limits(**bounds):
    return item("LimitRange", "lr", spec={"limits": [{"type": "Container", **bounds}]})


def save(path, items):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n---\n".join(map(json.dumps, items)) + "\n")
    return path


def play(cluster, folder, app, policy=(), old=None, nodes=3):
    def read(name, items):
        return read_application([save(folder / name, items)], Rendering())

    application = read("app.yaml", app)
    with Project(cluster, 60) as project, contextlib.closing(Fitting(project, nodes)) as fitting:
        fitting.set_policy(read_policy([save(folder / "policy.yaml", policy)], Rendering()) if policy else [])
        fitting.install(read("old.yaml", old) if old else application)
        fitting.roll_out(application if old else None)
        if application.autoscaled:
            fitting.scale()
        return fitting.findings
