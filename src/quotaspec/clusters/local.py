"""A control plane of real etcd, kube-apiserver and kube-controller-manager processes, on loopback."""

import contextlib
import json
import secrets
import socket
import subprocess
from pathlib import Path

import trustme
from packaging.version import Version

from quotaspec.clusters import locks, packages
from quotaspec.clusters.keeper import SERVERS_LOCK
from quotaspec.clusters.server import Server, exited, log_tail
from quotaspec.clusters.spec import Handle, Spec
from quotaspec.clusters.webhook import Address
from quotaspec.kube import kubeconfig
from quotaspec.model.errors import NoCluster, UnknownGate
from quotaspec.model.results import Provider

LOOPBACK = "127.0.0.1"
CONTROLLERS = "kube-controller-manager"
_API_SERVER = "kube-apiserver"
# Nothing is inherited, since etcd reads ETCD_* as flags. Rarer collections trade memory for a faster start.
_ENVIRONMENT = {"GOGC": "200"}


class LocalServer(Server):
    """Its folder is private to the user, and etcd takes only clients that hold a key from there."""

    def __init__(self, spec: Spec, folder: Path) -> None:
        super().__init__(spec, folder)
        self._programs = packages.control_plane(spec.release)
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._release = Version(spec.release)
        self._etcd_port = 0
        self._sign_of_life = locks.hold(folder / SERVERS_LOCK)  # the servers inherit it, and may outlive the keeper

    def start(self) -> Handle:
        try:
            return self._start()
        except UnknownGate:
            raise
        except (NoCluster, OSError) as error:
            advice = f"Try --cluster k3s, or remove {self._programs.parent} to have the servers installed afresh."
            raise NoCluster(f"{error}\n{advice}") from None

    def _start(self) -> Handle:
        self._etcd_port, peer_port, api_port = free_ports(3)
        self._write_credentials(self._port_for_clients(api_port))
        self._start_etcd(self._etcd_port, peer_port)
        self._start_api_server(1, api_port)
        api = self.await_api()
        # Defined before the controller manager starts, the kind is countable at once and not after 30 s.
        self.define_gadgets(api)
        self._start_controllers()
        no_webhook = self.install_webhook(api, [Address(LOOPBACK, LOOPBACK)])
        self.await_controllers(api)
        return Handle(Provider.LOCAL, str(self.kubeconfig), programs=str(self._programs), no_webhook=no_webhook)

    def stop(self) -> None:
        for process in self._processes.values():  # nothing is worth saving, and a graceful stop takes seconds
            process.kill()
        for process in self._processes.values():
            process.wait()
        self._sign_of_life.close()

    def check_alive(self) -> None:
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise exited(name, process.returncode, self._log(name))

    def log(self) -> str:
        return "\n".join(f"{name}:\n{self._log(name)}" for name in self._processes)

    def _log(self, name: str) -> str:
        return log_tail((self.folder / f"{name}.log").read_text(errors="replace"))

    def _port_for_clients(self, api_port: int) -> int:
        return api_port

    def _write_credentials(self, api_port: int) -> None:
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        certificate = authority.issue_cert(LOOPBACK, "localhost")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "cert.pem")
        certificate.private_key_pem.write_to_path(self.folder / "key.pem")
        trustme.CA().private_key_pem.write_to_path(self.folder / "accounts.pem")
        token = secrets.token_urlsafe(32)
        (self.folder / "tokens.csv").write_text(f"{token},quotaspec,quotaspec,system:masters\n")
        (self.folder / "admission.json").write_text(json.dumps(self.spec.admission_config()))
        cluster = {"server": f"https://{LOOPBACK}:{api_port}", "certificate-authority": str(self.folder / "ca.pem")}
        kubeconfig.write(self.kubeconfig, cluster, {"token": token})

    def _start_etcd(self, port: int, peer_port: int) -> None:
        url, peer_url = f"https://{LOOPBACK}:{port}", f"https://{LOOPBACK}:{peer_port}"
        flags = ["data-dir=etcd", "unsafe-no-fsync", f"listen-client-urls={url}", f"advertise-client-urls={url}"]
        flags += [f"listen-peer-urls={peer_url}", f"initial-advertise-peer-urls={peer_url}"]
        flags += [f"initial-cluster=default={peer_url}"]
        flags += ["heartbeat-interval=10", "election-timeout=50"]  # a lone member waits this out before it leads
        for side in ("", "peer-"):
            flags += [f"{side}cert-file=cert.pem", f"{side}key-file=key.pem", f"{side}trusted-ca-file=ca.pem"]
            flags += [f"{side}client-cert-auth"]
        self._spawn("etcd", flags)
        # If its first connection fails, the API server waits a second before the next.
        self.await_ready("etcd", lambda: _listening(port))

    def _start_api_server(self, number: int, port: int) -> None:
        flags = [
            f"etcd-servers=https://{LOOPBACK}:{self._etcd_port}",
            *("etcd-cafile=ca.pem", "etcd-certfile=cert.pem", "etcd-keyfile=key.pem"),
            *(f"bind-address={LOOPBACK}", f"advertise-address={LOOPBACK}", f"secure-port={port}"),
            *("tls-cert-file=cert.pem", "tls-private-key-file=key.pem", "cert-dir=."),
            *("token-auth-file=tokens.csv", "anonymous-auth=false", "authorization-mode=RBAC"),
            "allow-privileged=true",  # so that such a pod passes validation, as on most clusters; none ever runs
            *("service-cluster-ip-range=10.96.0.0/16", "endpoint-reconciler-type=none"),
            "service-account-key-file=accounts.pem",
        ]
        if self._release < Version("1.20"):
            flags += ["insecure-port=0"]
        else:
            flags += ["service-account-signing-key-file=accounts.pem", "service-account-issuer=https://localhost"]
        flags += self.spec.api_server_flags("admission.json", number)
        self._spawn(api_server_name(number), flags, program=_API_SERVER)

    def _start_controllers(self) -> None:
        flags = [f"kubeconfig={self.kubeconfig}", "leader-elect=false", "secure-port=0", "root-ca-file=ca.pem"]
        flags += ["service-account-private-key-file=accounts.pem", "flex-volume-plugin-dir=plugins"]
        if self._release < Version("1.22"):
            flags.append("port=0")
        self._spawn(CONTROLLERS, flags + self.spec.controller_flags())

    def _spawn(self, name: str, flags: list[str], program: str = "") -> None:
        with (self.folder / f"{name}.log").open("wb") as log:
            self._processes[name] = subprocess.Popen(
                [str(self._programs / (program or name)), *(f"--{flag}" for flag in flags)],
                cwd=self.folder,
                env=_ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[self._sign_of_life.fileno()],
            )


def api_server_name(number: int) -> str:
    return _API_SERVER if number == 1 else f"{_API_SERVER}-{number}"


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
