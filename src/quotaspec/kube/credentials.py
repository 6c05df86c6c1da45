"""Signing in as a kubeconfig says, through the kubernetes package, and again when that has expired."""

import base64
import datetime
import os
import re
import ssl
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit
from urllib.request import getproxies

import urllib3

from quotaspec.kube import kubeconfig
from quotaspec.kube.redaction import remember_credential
from quotaspec.model.errors import BadInput, NoCluster
from quotaspec.model.fields import Json, dig

CONNECTIONS = 8
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SECRET_FIELDS = ("token", "password", "client-key-data")
_MAKE_A_PLUGIN_NEEDLESS = {"token", "tokenFile", "username", "client-key", "client-key-data"}  # as for kubectl
_LOADING = threading.Lock()  # the package shares its temporary files between threads


@dataclass(frozen=True)
class SignIn:
    """What one sign-in gave. A client key is in the TLS context alone, and in no file of ours."""

    configuration: Any
    tls: ssl.SSLContext
    authorization: str | None
    expires: datetime.datetime | None
    certificate: bytes

    def __repr__(self) -> str:
        return "SignIn()"

    @property
    def identity(self) -> tuple[str | None, bytes]:
        """What the server is shown. Only with another is a request worth sending again."""
        return self.authorization, self.certificate

    @property
    def expired(self) -> bool:
        # The package would sign in anew from 5 minutes before, which for a short-lived token is at every request.
        return bool(self.expires and self.expires <= datetime.datetime.now(datetime.UTC))

    def connect(self) -> urllib3.PoolManager:
        from kubernetes.client.rest import RESTClientObject

        pool: urllib3.PoolManager = RESTClientObject(self.configuration).pool_manager
        pool.connection_pool_kw["ssl_context"] = self.tls
        return pool


class Credentials:
    def __init__(self, path: Path, context: str | None) -> None:
        self.context = kubeconfig.read(path, context)
        self._lock = threading.Lock()
        self._sign_in = _sign_in(self.context)

    @property
    def current(self) -> SignIn:
        sign_in = self._sign_in
        return self.renew(sign_in) if sign_in.expired else sign_in

    def renew(self, stale: SignIn) -> SignIn:
        """Sign in again, unless another thread has. The file is read anew, since a login may have rewritten it."""
        with self._lock:
            if self._sign_in is stale:
                fresh = kubeconfig.read(self.context.path, self.context.name)
                self._sign_in = _sign_in(fresh if fresh.server == self.context.server else self.context)
            return self._sign_in

    @property
    def impersonation(self) -> list[tuple[str, str]]:
        """The headers for the user that the file says to act as."""
        user = self.context.user
        headers = [
            (f"Impersonate-{name}", user[key]) for name, key in (("User", "as"), ("Uid", "as-uid")) if key in user
        ]
        headers += [("Impersonate-Group", group) for group in user.get("as-groups", ())]
        extras = user.get("as-user-extra", {}).items()
        return headers + [
            (f"Impersonate-Extra-{quote(key, safe='')}", each) for key, values in extras for each in values
        ]


def _sign_in(context: kubeconfig.Context) -> SignIn:
    user: Json = dict(context.user)
    plugin, expires = user.pop("exec", None), None
    if "tokenFile" in user:  # kubectl prefers the file, which may have been rotated
        user.pop("token", None)
    if plugin and not user.keys() & _MAKE_A_PLUGIN_NEEDLESS:
        issued, expires = _run_plugin(plugin, context)
        user |= issued
    for secret in filter(None, [*map(user.get, _SECRET_FIELDS), urlsplit(context.server).password]):
        remember_credential(str(secret))
    try:
        configuration, tls, certificate = _load(context, user)
    except Exception as error:  # of any type, and its text may quote a credential
        raise BadInput(f"{context!r} is incomplete or names a missing file ({_cause(error)})") from None
    authorization = re.sub(r"^(\w+) \s*", r"\1 ", configuration.api_key.get("BearerToken") or "").strip() or None
    if authorization:
        remember_credential(authorization.partition(" ")[2])
        if not (authorization.isascii() and authorization.isprintable()):
            raise BadInput(f"the token of {context!r} has a line break or another odd character inside it")
    configuration.connection_pool_maxsize = CONNECTIONS
    configuration.proxy_ssl_context = tls  # kubectl trusts for a proxy what it trusts for the server
    _set_proxy(configuration, context)
    return SignIn(configuration, tls, authorization, expires, certificate)


def _run_plugin(plugin: Json, context: kubeconfig.Context) -> tuple[Json, datetime.datetime | None]:
    """What it issues, as a kubeconfig's fields. The package's loader drops a certificate beside a token."""
    from kubernetes.config.exec_provider import ExecProvider
    from kubernetes.config.kube_config import ConfigNode

    command = str(dig(plugin, "command"))
    program = str(context.path.absolute().parent / command) if os.sep in command else command
    try:
        settings, cluster = ConfigNode("exec", {**plugin, "command": program}), ConfigNode("cluster", context.cluster)
        status = ExecProvider(settings, None, cluster).run()
        issued = {"token": status["token"]} if status.get("token") else {}
        if status.get("clientCertificateData") or not issued:
            for field, name in (("certificate", "clientCertificateData"), ("key", "clientKeyData")):
                issued[f"client-{field}-data"] = base64.b64encode(status[name].encode()).decode()
        expiry = status.get("expirationTimestamp")
        return issued, datetime.datetime.fromisoformat(expiry).astimezone() if expiry else None
    except FileNotFoundError:
        problem = f"is not installed. {plugin.get('installHint') or ''}".strip()
    except Exception:  # its text quotes what the plugin printed, which may hold credentials
        problem = "failed: run it to see why"
    raise NoCluster(f'the credential plugin "{command}" of {context.path} {problem}')


def _load(context: kubeconfig.Context, user: Json) -> tuple[Any, ssl.SSLContext, bytes]:
    # Imported here because it is slow, and a cluster can be starting meanwhile.
    from kubernetes.client import Configuration
    from kubernetes.config.kube_config import KubeConfigLoader

    config = kubeconfig.single_context({**context.cluster, "server": context.server}, user)
    configuration = Configuration()
    # The package and the ssl module take a key only from a file, which lives for just this block.
    with _LOADING, tempfile.TemporaryDirectory(prefix="quotaspec-") as folder:
        loader = KubeConfigLoader(config, config_base_path=str(context.path.parent), temp_file_path=folder)
        loader.load_and_set(configuration)
        tls = _tls_context(configuration)
        certificate = Path(configuration.cert_file).read_bytes() if configuration.cert_file else b""
    configuration.ssl_ca_cert = configuration.cert_file = configuration.key_file = None
    return configuration, tls, certificate


def _tls_context(configuration: Any) -> ssl.SSLContext:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # without Python 3.13's strict checks, which older CAs fail
    tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # kubectl trusts an intermediate that it is given
    if not configuration.verify_ssl:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    elif configuration.ssl_ca_cert:
        tls.load_verify_locations(configuration.ssl_ca_cert)
    else:
        tls.load_default_certs()
    if configuration.cert_file:
        tls.load_cert_chain(configuration.cert_file, configuration.key_file, password="")
    return tls


def _set_proxy(configuration: Any, context: kubeconfig.Context) -> None:
    """As kubectl does: the file's proxy always, and the environment's for anything but loopback."""
    if "proxy-url" in context.cluster:
        configuration.no_proxy = ""
    else:
        server = urlsplit(context.server)
        named = None if server.hostname in _LOOPBACK else getproxies().get(server.scheme)  # and never ALL_PROXY
        configuration.proxy = f"http://{named}" if named and "://" not in named else named
    proxy = urlsplit(configuration.proxy or "")
    if proxy.password:
        remember_credential(proxy.password)
        remember_credential(unquote(proxy.password))
    if proxy.scheme == "socks5":  # the proxy looks the name up
        configuration.proxy = proxy._replace(scheme="socks5h").geturl()
    elif proxy.username and proxy.scheme.startswith("http"):
        login = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
        configuration.proxy_headers = urllib3.make_headers(proxy_basic_auth=login)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) if str(error).startswith(("File does not exist", "Invalid kube-config")) else type(error).__name__
