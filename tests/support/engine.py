"""A stand-in for a Docker engine. It runs no container, and shows only what our k3s provider asks of an engine."""

import contextlib
import io
import json
import re
import socketserver
import struct
import tarfile
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

ON_LOOPBACK = {"IPAddress": "127.0.0.1", "Gateway": "127.0.0.1"}


class Engine(socketserver.ThreadingUnixStreamServer):
    """Every container that it is asked to make is at once in the given state, with the given log and kubeconfig."""

    daemon_threads = True

    def __init__(
        self, path, *, kubeconfig="", port=0, state="running", log="", has_image=True, refusal="", podman=False
    ):
        super().__init__(str(path), _Handler)
        self.kubeconfig, self.port, self.state, self.log = kubeconfig, port, state, log
        self.has_image, self.refusal, self.podman = has_image, refusal, podman
        self.env = {"DOCKER_HOST": f"unix://{path}"}
        self.calls = []
        self.created = []  # the bodies of the requests
        self.containers = {}  # those that have not been removed
        self.volumes = set()  # one for each container, as the image of k3s asks

    def add(self, name, *, state="running", labels=None, age=0, networks=None, mode="bridge"):
        networks = networks or {"podman" if self.podman else mode: ON_LOOPBACK}
        ports = {"6443/tcp": [{"HostIp": "127.0.0.1", "HostPort": str(self.port)}]}
        self.volumes.add(name)
        self.containers[name] = {
            "Id": name,
            "Created": time.time() - age,
            "Labels": labels or {},
            "Config": {"Tty": False},
            "HostConfig": {"NetworkMode": mode},
            "State": {"Status": state, "ExitCode": 1},
            "NetworkSettings": {"Ports": ports, "Networks": networks},
        }
        return self.containers[name]

    def listed(self, query):
        wanted = {tuple(label.split("=", 1)) for label in json.loads(query["filters"][0])["label"]}
        matching = [each for each in self.containers.values() if wanted <= set(each["Labels"].items())]
        return [each | {"State": each["State"]["Status"]} for each in matching]


def _framed(text):
    return struct.pack(">BxxxL", 1, len(text.encode())) + text.encode()


def _archived(text):
    member, archive = tarfile.TarInfo("k3s.yaml"), io.BytesIO()
    member.size = len(text.encode())
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(member, io.BytesIO(text.encode()))
    return archive.getvalue()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle_request(self):
        engine = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(re.sub(r"^/v[0-9.]+", "", self.path))
        engine.calls.append(f"{self.command} {url.path}")
        match url.path.split("/")[1:]:
            case ["version"]:
                self.answer({"ApiVersion": "1.44", "Components": [{"Name": "Podman Engine" if engine.podman else ""}]})
            case ["images", *_] if not engine.has_image:
                self.answer({"message": "no such image"}, 404)
            case ["containers", "json"]:
                self.answer(engine.listed(parse_qs(url.query)))
            case ["containers", "create"]:
                self.create(json.loads(body))
            case ["containers", name, *action]:
                self.act_on(name, action, parse_qs(url.query))
            case _:
                self.answer({"Id": "sha256:1"})

    do_GET = do_POST = do_PUT = do_DELETE = handle_request

    def create(self, order):
        engine = self.server
        engine.created.append(order)
        name, mode = f"c{len(engine.created)}", order["HostConfig"]["NetworkMode"]
        self.answer(engine.add(name, state=engine.state, labels=order["Labels"], mode=mode))

    def act_on(self, name, action, query):
        engine = self.server
        if name not in engine.containers:
            return self.answer({"message": "no such container"}, 404)
        if action == ["start"] and engine.refusal:
            return self.answer({"message": engine.refusal}, 500)
        if action == ["archive"] and self.command == "GET":
            if not engine.kubeconfig:
                return self.answer({"message": "no such file"}, 404)
            return self.answer(_archived(engine.kubeconfig))
        if action == ["logs"]:
            return self.answer(_framed(engine.log))
        container = engine.containers[name]
        if self.command == "DELETE":
            del engine.containers[name]
            if query["v"] == ["True"]:
                engine.volumes.remove(name)
        return self.answer(container)

    def answer(self, body, code=200):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def stand_in_engine(**behaviour):
    with tempfile.TemporaryDirectory() as folder, Engine(Path(folder) / "engine.sock", **behaviour) as engine:
        threading.Thread(target=engine.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield engine
        finally:
            engine.shutdown()
