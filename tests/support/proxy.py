"""A loopback proxy in front of a real API server, which can spoil chosen requests."""

import base64
import contextlib
import http.client
import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import trustme

from quotaspec.kube import kubeconfig


def status(code, reason, message, **details):
    return code, {"kind": "Status", "code": code, "reason": reason, "message": message, "details": details}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_request(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        certificate = self.connection.getpeercert() if proxy.authority else None
        proxy.callers.append(certificate and certificate["subjectAltName"][0][1])
        proxy.accepted.append((self.path, self.headers["Accept"]))
        fault = proxy.spoil(self.command, self.path, body.decode())
        if isinstance(fault, tuple):
            return self.answer(fault[0], json.dumps(fault[1]).encode(), [("Retry-After", "0")])
        if fault == "drop before":
            return self.drop()
        upstream = http.client.HTTPSConnection(proxy.upstream, context=proxy.tls, timeout=60)
        with contextlib.closing(upstream), contextlib.suppress(OSError):
            upstream.request(self.command, self.path, body, dict(self.headers))
            response = upstream.getresponse()
            proxy.forwarded.append((self.command, self.path, body.decode()))
            if fault == "drop after":
                return self.drop()
            if "watch=true" not in self.path:
                return self.answer(response.status, response.read(), [])
            self.send_response(response.status)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for line in [] if fault == "stall" else response:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
            if fault != "stall":
                self.wfile.write(b"0\r\n\r\n")
            self.rfile.read(1)  # until the client gives up
        return self.drop()

    do_GET = do_POST = do_PATCH = do_DELETE = handle_request

    def answer(self, code, body, headers):
        self.send_response(code)
        for name, value in [*headers, ("Content-Length", str(len(body))), ("Content-Type", "application/json")]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def drop(self):
        self.close_connection = True
        with contextlib.suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)

    def log_message(self, *arguments):
        pass


def _demand_certificate(proxy, cluster, user):
    def data(blob):
        return base64.b64encode(blob.bytes()).decode()

    authority, tls = proxy.authority, ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # like an API server, it takes an older authority's clients
    proxy.socket = tls.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
    client = authority.issue_cert("tester")
    cluster |= {
        "server": f"https://127.0.0.1:{proxy.server_port}",
        "certificate-authority-data": data(authority.cert_pem),
    }
    user |= {
        "client-certificate-data": data(client.cert_chain_pems[0]),
        "client-key-data": data(client.private_key_pem),
    }


@contextlib.contextmanager
def spoiling_proxy(real_kubeconfig, new_kubeconfig, spoil, *, client_certificate=False):
    """spoil(method, path, body) gives None, a (code, body) to answer with, "drop before", "drop after" or "stall".

    client_certificate is True, or the trustme.CA that is to issue both sides' certificates.
    """
    config = json.loads(real_kubeconfig.read_text())
    cluster = config["clusters"][0]["cluster"]
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy:
        proxy.block_on_close = False
        proxy.spoil, proxy.forwarded, proxy.callers, proxy.accepted = spoil, [], [], []
        proxy.authority = trustme.CA() if client_certificate is True else client_certificate
        proxy.upstream = urlsplit(cluster["server"]).netloc
        proxy.tls = ssl.create_default_context(cafile=cluster["certificate-authority"])
        front, user = {"server": f"http://127.0.0.1:{proxy.server_port}"}, config["users"][0]["user"]
        if client_certificate:
            _demand_certificate(proxy, front, user)
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        kubeconfig.write(new_kubeconfig, front, user)
        try:
            yield proxy
        finally:
            proxy.shutdown()
