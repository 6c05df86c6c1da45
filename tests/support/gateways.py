"""What may stand between a user and a cluster, on loopback. Whatever a client asks for, a tunnel leads to one port."""

import base64
import contextlib
import datetime
import select
import socket
import socketserver
import ssl
import threading

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LOGIN = ("me@corp", "LEAK p@ss:/word")


class _Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            target, login = self._socks() if self.rfile.peek(1)[:1] == b"\5" else self._connect()
            if login == ":".join(LOGIN):
                self.server.targets.append(target)
                self._relay()

    def _socks(self):
        def counted():
            return self.rfile.read(self.rfile.read(1)[0])

        self.rfile.read(1), counted()
        self.wfile.write(b"\5\2")
        self.rfile.read(1)
        login = f"{counted().decode()}:{counted().decode()}"
        self.wfile.write(b"\1\0")
        target = counted().decode() if self.rfile.read(4)[3] == 3 else socket.inet_ntoa(self.rfile.read(4))
        self.rfile.read(2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return target, login

    def _connect(self):
        first, *headers = (line.decode().split() for line in iter(self.rfile.readline, b"\r\n"))
        given = next((header[-1] for header in headers if header[0].lower() == "proxy-authorization:"), "")
        login = base64.b64decode(given).decode()
        self.wfile.write(b"HTTP/1.1 %d -\r\n\r\n" % (200 if login == ":".join(LOGIN) else 407))
        return first[1].rpartition(":")[0], login

    def _relay(self):
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as upstream:
            other = {self.connection: upstream, upstream: self.connection}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@contextlib.contextmanager
def tunnel(port, authority=None):
    """A SOCKS5 and HTTP proxy that demands LOGIN; over TLS, if there is an authority to issue its certificate."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Tunnel) as server:
        server.daemon_threads, server.upstream, server.targets = True, port, []
        if authority:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(tls)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def old_authority():
    """Like those of older EKS and MicroK8s clusters: no key usage, and no authority key identifier."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=kubernetes"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return trustme.CA.from_pem(certificate.public_bytes(pem), secret)
