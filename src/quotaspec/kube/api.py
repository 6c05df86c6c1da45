"""Raw JSON requests to an API server. A request is sent again only if it cannot have changed anything."""

import copy
import json
import time
from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError

from quotaspec.kube.credentials import Credentials, SignIn
from quotaspec.kube.patience import attempts
from quotaspec.model.answer import Answer, Cause
from quotaspec.model.errors import Broken, ClusterLost
from quotaspec.model.fields import Json

MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
FROM_CACHE = {"resourceVersion": "0"}  # a list that may lag; a consistent one may wait 100 ms for word from etcd
DRY_RUN = {"dryRun": "All"}
REQUEST_SECONDS = 30.0
OUTAGE_SECONDS = 5.0  # a cluster that is silent for this long is lost
_TRIES_AFTER_5XX = 8


class Api:
    def __init__(self, path: Path, context: str | None = None) -> None:
        self._credentials = Credentials(path, context)
        self.context = self._credentials.context
        self._acting_as = self._credentials.impersonation
        self._pools: dict[int, tuple[SignIn, urllib3.PoolManager]] = {}
        self._host = self.context.server
        self._record: Callable[[Answer], None] = lambda answer: None
        self._accept = "application/json, */*"
        self._repeats_conflicts = True

    @property
    def server(self) -> str:
        """The server's address, without any password in it."""
        return f"{urlsplit(self._host).scheme}://{self.context.address}"

    @property
    def user(self) -> str | None:
        """Whom requests are sent as, if not the holder of the credentials."""
        return dict(self._acting_as).get("Impersonate-User")

    def recording(self, record: Callable[[Answer], None]) -> Self:
        view = copy.copy(self)
        view._record = record
        return view

    def acting_as(self, user: str) -> Self:
        view = copy.copy(self)
        view._acting_as = [("Impersonate-User", user)]
        return view

    def at(self, address: str) -> Self:
        """The same client, for one of the API servers behind the cluster's address."""
        view = copy.copy(self)
        view._host = address
        return view

    def keeping_conflicts(self) -> Self:
        """A conflict on a quota is returned, where it would be sent again."""
        view = copy.copy(self)
        view._repeats_conflicts = False
        return view

    def metadata_only(self) -> Self:
        """Its lists hold no more of an object. A server that cannot do that refuses, and sends nothing."""
        view = copy.copy(self)
        view._accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
        return view

    def reconnected(self) -> Self:
        """The same client on connections of its own, which may reach another API server. Close it after use."""
        view = copy.copy(self)
        view._pools = {}
        return view

    def close(self) -> None:
        for _, pool in self._pools.values():
            pool.clear()

    def get(self, path: str, query: Mapping[str, str] | None = None) -> Json:
        return self.request("GET", path, query=query).require()

    def items(self, path: str, query: Mapping[str, str] | None = None) -> list[Json]:
        return self.get(path, query).get("items") or []

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, str] | None = None,
        *,
        patch_type: str = MERGE_PATCH,
        repeatable: bool = False,
    ) -> Answer:
        repeatable = repeatable or method == "GET" or "dryRun" in (query or {})
        path += f"?{urlencode(query)}" if query else ""
        content_type = patch_type if method == "PATCH" else "application/json"
        problem = ""
        deadline = time.monotonic() + REQUEST_SECONDS
        for attempt in attempts(REQUEST_SECONDS):
            try:
                response = self._open(method, path, body, content_type, REQUEST_SECONDS, preload=True)
            except HTTPError as error:
                self._require_alive()
                problem = f"no answer ({type(error).__name__})"
                if repeatable or isinstance(error, ConnectTimeoutError):
                    continue
                raise Broken(f"{method} {path} got {problem}. It may have landed, so it was not sent again.") from None
            answer = Answer(method, path, body, response.status, _json(response.data), _warnings(response))
            self._record(answer)
            if answer.status == 429 and not answer.refused:
                time.sleep(max(0, min(_retry_after(response), deadline - time.monotonic())))
            elif not self._worth_repeating(answer, repeatable and attempt < _TRIES_AFTER_5XX):
                return answer
            problem = str(answer)
        raise Broken(f"{method} {path} still got {problem} after {REQUEST_SECONDS:g} s")

    def watch(
        self, path: str, query: Mapping[str, str], deadline: float, *, tell_end: bool = False
    ) -> Generator[Json, None, None]:
        """Watch events, until the deadline or the end of the connection. A refusal comes as an ERROR event.

        With tell_end, an END event says that the server finished its answer, and was not cut off.
        """
        path += "?" + urlencode({**query, "watch": "true"})
        try:
            response = self._open("GET", path, None, "application/json", _left(deadline), preload=False)
        except HTTPError:
            self._require_alive()
            return
        try:
            if response.status != 200:
                if response.status == 429:
                    time.sleep(min(_retry_after(response), _left(deadline)))
                yield {"type": "ERROR", "object": {"code": response.status}}
                return
            for line in response:
                event = json.loads(line)
                self._record(Answer("WATCH", path, None, 200, event["object"]))
                yield event
                if time.monotonic() >= deadline:
                    return
                if socket := getattr(response.connection, "sock", None):
                    socket.settimeout(_left(deadline))
            if tell_end:
                yield {"type": "END"}
        except (HTTPError, ValueError):
            return
        finally:
            response.close()
            response.release_conn()

    def ping(self, path: str = "/version", seconds: float = OUTAGE_SECONDS) -> tuple[int, str]:
        """One GET that never raises: the status and the text, or 0 and the reason."""
        try:
            response = self._open("GET", path, None, "application/json", seconds, preload=True)
        except HTTPError as error:
            return 0, str(error.__cause__ or error)
        return response.status, response.data.decode(errors="replace")

    def _worth_repeating(self, answer: Answer, repeatable: bool) -> bool:
        if answer.cause is Cause.QUOTA_CONFLICT:
            return self._repeats_conflicts
        return repeatable and answer.status >= 500 and not answer.refused

    def _require_alive(self) -> None:
        for _ in attempts(OUTAGE_SECONDS):
            status, reason = self.ping()
            if status:
                return
        raise ClusterLost(f"{self.server} does not answer: {reason}")

    def _open(
        self, method: str, path: str, body: Any, content_type: str, seconds: float, preload: bool
    ) -> urllib3.BaseHTTPResponse:
        sign_in = self._credentials.current
        response = self._send(sign_in, method, path, body, content_type, seconds, preload)
        if response.status == 401:  # turned away at the door, so nothing was stored
            renewed = self._credentials.renew(sign_in)
            if renewed.identity != sign_in.identity:
                response.drain_conn()
                return self._send(renewed, method, path, body, content_type, seconds, preload)
        return response

    def _pool(self, sign_in: SignIn) -> urllib3.PoolManager:
        """A new sign-in may bring a new certificate, which only new connections present."""
        known = self._pools.get(id(sign_in))
        if known is None:
            self._pools.clear()
            known = self._pools[id(sign_in)] = (sign_in, sign_in.connect())
        return known[1]

    def _send(
        self, sign_in: SignIn, method: str, path: str, body: Any, content_type: str, seconds: float, preload: bool
    ) -> urllib3.BaseHTTPResponse:
        headers = urllib3.HTTPHeaderDict(self._acting_as)
        headers.update({"Accept": self._accept, "Content-Type": content_type, "User-Agent": "quotaspec"})
        if sign_in.authorization:
            headers["Authorization"] = sign_in.authorization
        response: urllib3.BaseHTTPResponse = self._pool(sign_in).urlopen(
            method,
            self._host + path,
            body=None if body is None else json.dumps(body),
            headers=headers,
            timeout=urllib3.Timeout(connect=min(seconds, OUTAGE_SECONDS), read=seconds),
            retries=False,
            redirect=False,
            preload_content=preload,
        )
        return response


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)


def _json(data: bytes) -> Json:
    try:
        body = json.loads(data)
    except ValueError:
        body = None
    return body if isinstance(body, dict) else {"message": data.decode(errors="replace").strip()[:500]}


def _warnings(response: urllib3.BaseHTTPResponse) -> list[str]:
    return [line.partition(' "')[2][:-1].replace('\\"', '"') for line in response.headers.getlist("Warning")]


def _retry_after(response: urllib3.BaseHTTPResponse) -> float:
    value = response.headers.get("Retry-After", "")
    return float(value) if value.isdigit() else 1.0
