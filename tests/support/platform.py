"""Real local control planes that behave like a platform team's: they give policies to each new namespace."""

import contextlib
import shutil
import threading
import time

from quotaspec.clusters import pool
from quotaspec.clusters.spec import Spec
from quotaspec.kube.api import Api
from quotaspec.model.errors import QuotaspecError
from quotaspec.model.releases import DEFAULT

DEFAULTS = {"default": {"cpu": "500m", "memory": "512Mi"}, "defaultRequest": {"cpu": "100m", "memory": "128Mi"}}
CONTAINER_DEFAULTS = ("limitranges", "platform", {"limits": [{"type": "Container", **DEFAULTS}]})
CLAIM_MINIMUM = ("limitranges", "claims", {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "5Gi"}}]})
POD_CAP = ("resourcequotas", "platform", {"hard": {"pods": "50"}})


@contextlib.contextmanager
def users_cluster(folder, **settings):
    """The path of a kubeconfig that a run takes for a user's own, and a client."""
    clusters = pool.Pool()
    try:
        handle = clusters.start(Spec("local", DEFAULT, **settings)).handle()
        path = shutil.copy(handle.kubeconfig, folder / "users-cluster")
        yield path, Api(path)
    finally:
        clusters.close()


@contextlib.contextmanager
def giving(api, *policies):
    """As a policy engine does, from a watch: a moment after the namespace is made."""
    stop = threading.Event()

    def follow():
        version = api.get("/api/v1/namespaces")["metadata"]["resourceVersion"]
        started.set()
        while not stop.is_set():
            for event in api.watch("/api/v1/namespaces", {"resourceVersion": version}, time.monotonic() + 0.5):
                metadata = event["object"]["metadata"]
                version = metadata["resourceVersion"]
                for resource, name, spec in policies if event["type"] == "ADDED" else ():
                    body = {"metadata": {"name": name}, "spec": spec}
                    with contextlib.suppress(QuotaspecError):
                        api.request("POST", f"/api/v1/namespaces/{metadata['name']}/{resource}", body)

    started, thread = threading.Event(), threading.Thread(target=follow, daemon=True)
    thread.start()
    started.wait()
    try:
        yield
    finally:
        stop.set()
        thread.join()
