"""A stand-in for a Docker engine. It runs no container, and shows only what our k3s provider asks of an engine."""

import contextlib
import json
import re
import socketserver
import struct
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path


def _framed(text):
    return struct.pack(">BxxxL", 1, len(text.encode())) + text.encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle_request(self):
        engine = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = f"{self.command} {re.sub(r'^/v[0-9.]+', '', self.path).partition('?')[0]}"
        engine.calls.append(call)
        if call == "POST /containers/create":
            engine.created = json.loads(body)
        if call.startswith(("GET /images/", "POST /images/")) and not engine.has_image:
            return self.answer({"message": "no such image"}, 404)
        if call == "POST /exec/e1/start":
            return self.stream(engine.kubeconfig)
        if call == "GET /containers/c1/logs":
            return self.answer(_framed(engine.log))
        network = {
            "Ports": {"6443/tcp": [{"HostIp": "127.0.0.1", "HostPort": str(engine.port)}]},
            "Networks": {"bridge": {"IPAddress": "127.0.0.1", "Gateway": "127.0.0.1"}},
        }
        container = {"Id": "c1", "Config": {"Tty": False}, "HostConfig": {"NetworkMode": "bridge"}}
        container |= {"State": {"Status": engine.state, "ExitCode": 1}, "NetworkSettings": network}
        answers = {
            "GET /version": {"ApiVersion": "1.44"},
            "GET /containers/json": [container],
            "GET /containers/c1/json": container,
            "POST /containers/create": container,
            "POST /containers/c1/exec": {"Id": "e1"},
            "GET /exec/e1/json": {"ExitCode": 0},
        }
        return self.answer(answers.get(call, {"Id": "sha256:1"}))

    do_GET = do_POST = do_PUT = do_DELETE = handle_request

    def answer(self, body, code=200):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def stream(self, text):
        self.send_response(101)
        self.end_headers()
        # The client reads the stream from the bare socket, and would lose what arrived together with the headers.
        threading.Event().wait(0.2)
        self.wfile.write(_framed(text))
        self.close_connection = True

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def stand_in_engine(*, kubeconfig="", port=0, state="running", log="", has_image=True):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "engine.sock"
        with socketserver.ThreadingUnixStreamServer(str(path), _Handler) as engine:
            engine.daemon_threads = True
            vars(engine).update(kubeconfig=kubeconfig, port=port, state=state, log=log, has_image=has_image, calls=[])
            engine.env = {"DOCKER_HOST": f"unix://{path}", "TESTCONTAINERS_RYUK_DISABLED": "true"}
            engine.env["TESTCONTAINERS_HOST_OVERRIDE"] = "localhost"
            threading.Thread(target=engine.serve_forever, daemon=True).start()
            try:
                yield engine
            finally:
                engine.shutdown()
