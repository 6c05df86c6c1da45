"""One answer proves one API server. Where we do not know the others, new connections may reach them."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from quotaspec.kube.api import Api

_COUNT = 2


class Witnesses:
    """Each connection is used once. The next are opened meanwhile, since that takes longer than a request."""

    def __init__(self, api: Api, *, wanted: bool) -> None:
        self._api, self._count = api, _COUNT if wanted else 0
        self._threads, self._lock = ThreadPoolExecutor(2 * _COUNT), threading.Lock()
        self._coming: list[Future[Api]] = []

    def take(self) -> list[Api]:
        """Close them after use."""
        with self._lock:
            while len(self._coming) < 2 * self._count:
                self._coming.append(self._threads.submit(self._open))
            taken, self._coming = self._coming[: self._count], self._coming[self._count :]
        return [each.result() for each in taken]

    def _open(self) -> Api:
        api = self._api.reconnected()
        api.ping()
        return api
