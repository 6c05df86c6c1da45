"""What quotaspec is measured against: bare requests, a bare start, and a cluster that is far away."""

import asyncio
import contextlib
import http.client
import json
import ssl
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from quotaspec.clusters.local import LocalServer
from quotaspec.clusters.spec import Spec
from quotaspec.model.releases import DEFAULT


def bare_reference(kubeconfig: Path, rounds: int) -> float:
    """Seconds for each round of the reference scenario: one connection, tight polling, no barrier, no report."""
    config = json.loads(kubeconfig.read_text())
    cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
    tls = ssl.create_default_context(cafile=cluster["certificate-authority"])
    connection = http.client.HTTPSConnection(urlsplit(cluster["server"]).netloc, context=tls)

    def call(method: str, path: str, body: object = None) -> dict:
        connection.request(method, path, body and json.dumps(body), {"Authorization": f"Bearer {token}"})
        return json.loads(connection.getresponse().read())

    def await_usage(home: str, count: str) -> None:
        if not any(
            call("GET", f"{home}/resourcequotas/q")["status"].get("used") == {"secrets": count} for _ in range(2000)
        ):
            raise LookupError

    done, started = 0, time.perf_counter()
    for _ in range(rounds):
        name = f"bare-{uuid.uuid4().hex[:8]}"
        home, round_started = f"/api/v1/namespaces/{name}", time.perf_counter()
        try:
            call("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
            call("POST", f"{home}/resourcequotas", {"metadata": {"name": "q"}, "spec": {"hard": {"secrets": "1"}}})
            await_usage(home, "0")
            call("POST", f"{home}/secrets", {"metadata": {"name": "first"}})
            await_usage(home, "1")
            call("POST", f"{home}/secrets", {"metadata": {"name": "second"}})
            call("DELETE", f"{home}/secrets/first")
            await_usage(home, "0")
            done += 1
        except LookupError:  # with no barrier a round can go wrong; its time must not flatter us
            started += time.perf_counter() - round_started
    return (time.perf_counter() - started) / done


class _BareServer(LocalServer):
    def define_gadgets(self, *_: object) -> None:
        pass

    install_webhook = define_gadgets


def bare_start() -> float:
    """Seconds until the three servers work, with our flags but with nothing added and nothing left to import."""
    with tempfile.TemporaryDirectory() as folder:
        server = _BareServer(Spec("local", DEFAULT), Path(folder))
        started = time.perf_counter()
        try:
            server.start()
            return time.perf_counter() - started
        finally:
            server.stop()


@contextlib.contextmanager
def far_away(kubeconfig: Path, copy: Path, round_trip: float) -> Iterator[None]:
    """Write a kubeconfig that reaches the same cluster through a loopback proxy with this delay."""
    config = json.loads(kubeconfig.read_text())
    cluster = config["clusters"][0]["cluster"]
    port, loop = urlsplit(cluster["server"]).port, asyncio.new_event_loop()

    async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError):
            while data := await reader.read(2**16):
                loop.call_later(round_trip / 2, lambda data=data: writer.is_closing() or writer.write(data))
        loop.call_later(round_trip / 2, writer.close)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)  # the TCP handshake
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0))
    cluster["server"] = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    copy.write_text(json.dumps(config))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(server.close)
