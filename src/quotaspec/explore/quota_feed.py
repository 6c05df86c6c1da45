"""One watch on every quota of the cluster, which spares each operation a watch of its own."""

import contextlib
import threading
import time
from collections.abc import Callable

from quotaspec.kube.api import Api
from quotaspec.model.errors import Broken
from quotaspec.model.fields import Json, name_of

_PATH = "/api/v1/resourcequotas"


class QuotaFeed:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._quotas: dict[tuple[str, str], Json] = {}
        self._changed = threading.Condition()
        self._closed = False
        threading.Thread(target=self._follow, daemon=True).start()

    def close(self) -> None:
        self._closed = True

    def get(self, namespace: str, name: str) -> Json:
        """Empty if there is none."""
        return self._quotas.get((namespace, name), {})

    def wait(self, holds: Callable[[], object], seconds: float) -> bool:
        with self._changed:
            return bool(self._changed.wait_for(holds, seconds))

    def _follow(self) -> None:
        with contextlib.suppress(Broken):  # the operations find the cluster lost too
            while not self._closed:
                listing = self._api.get(_PATH)
                with self._changed:
                    self._quotas = {_key(each): each for each in listing["items"]}
                    self._changed.notify_all()
                query = {"resourceVersion": listing["metadata"]["resourceVersion"]}
                for event in self._api.watch(_PATH, query, time.monotonic() + 600):
                    if event["type"] == "ERROR" or self._closed:
                        break
                    self._apply(event)

    def _apply(self, event: Json) -> None:
        quota = event["object"]
        quota["metadata"].pop("managedFields", None)
        with self._changed:
            if event["type"] == "DELETED":
                self._quotas.pop(_key(quota), None)
            else:
                self._quotas[_key(quota)] = quota
            self._changed.notify_all()


def _key(quota: Json) -> tuple[str, str]:
    return quota["metadata"]["namespace"], name_of(quota)
