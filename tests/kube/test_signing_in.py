"""Kubeconfigs that kubectl takes, against a real API server behind loopback mocks."""

import datetime
import json
import os
import ssl
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
import trustme
from support.gateways import LOGIN, old_authority, tunnel
from support.proxy import spoiling_proxy, status

from quotaspec.kube import kubeconfig as kubeconfigs
from quotaspec.kube.api import Api
from quotaspec.kube.credentials import Credentials
from quotaspec.model.errors import QuotaspecError

DEFAULT_NAMESPACE = "/api/v1/namespaces/default"
PLUGIN = f"""#!{sys.executable} -IS
import json, pathlib
runs = pathlib.Path(__file__).with_name("runs")
runs.write_text(runs.read_text() + "x")
answers = json.loads(runs.with_name("answers").read_text())
answer = answers[min(len(runs.read_text()), len(answers)) - 1]
print(json.dumps(dict(apiVersion="client.authentication.k8s.io/v1", kind="ExecCredential", status=answer)))
"""


def in_seconds(seconds):
    return f"{datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S.%f123Z}"


@pytest.fixture
def real(shared_keeper, kubeconfig):
    return kubeconfigs.read(shared_keeper.folder / "kubeconfig", None)


@pytest.fixture
def config(tmp_path):
    return tmp_path / "config"


@pytest.fixture
def with_plugin(cli, config):
    """A client whose plugin gives these answers in turn, and a function that counts the plugin's runs."""

    def connect(cluster, *answers):
        cli.write("bin/plugin", PLUGIN).chmod(0o700)
        cli.write("bin/answers", json.dumps(answers))
        runs = cli.write("bin/runs", "")
        plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "./bin/plugin", "args": None, "env": None}
        kubeconfigs.write(config, cluster, {"exec": plugin})
        return Api(config), lambda: len(runs.read_text())

    return connect


def first_event(api):
    return next(api.watch("/api/v1/namespaces", {"resourceVersion": "0"}, time.monotonic() + 60))["type"]


def reads(api):
    with ThreadPoolExecutor(4) as threads:
        return set(threads.map(lambda _: api.request("GET", DEFAULT_NAMESPACE).status, range(12)))


@pytest.mark.parametrize("lifetime", [None, 240])
def test_a_plugin_runs_once_while_its_token_lasts(real, with_plugin, lifetime):
    api, runs = with_plugin(real.cluster, {**real.user, "expirationTimestamp": lifetime and in_seconds(lifetime)})
    assert (reads(api), runs()) == ({200}, 1)


@pytest.mark.parametrize("first", [{"expirationTimestamp": in_seconds(-1)}, {}], ids=["expired", "revoked"])
def test_a_plugin_runs_once_more_when_its_token_ends(real, with_plugin, first):
    api, runs = with_plugin(real.cluster, {"token": "no-longer-valid", **first}, real.user)
    assert (reads(api), runs()) == ({200}, 2)


def test_a_write_and_a_watch_are_sent_again_after_signing_in(real, with_plugin):
    api, _ = with_plugin(real.cluster, {"token": "no-longer-valid"}, real.user)
    assert api.request("POST", f"{DEFAULT_NAMESPACE}/configmaps", {"metadata": {"generateName": "a-"}}).status == 201
    api, _ = with_plugin(real.cluster, {"token": "no-longer-valid"}, real.user)
    assert first_event(api) == "ADDED"


@pytest.mark.parametrize("ending", ["expired", "revoked"])
def test_a_plugins_certificate_is_renewed(real, config, with_plugin, ending):
    def issued(name):
        certificate = proxy.authority.issue_cert(name)
        pems = (certificate.cert_chain_pems[0].bytes().decode(), certificate.private_key_pem.bytes().decode())
        return dict(zip(("clientCertificateData", "clientKeyData"), pems, strict=True), **real.user)

    def turn_away(*request):
        return status(401, "Unauthorized", "expired") if proxy.callers[-1] == "old" else None

    with spoiling_proxy(real.path, config, turn_away, client_certificate=True) as proxy:
        old = issued("old") | {"expirationTimestamp": in_seconds(-1 if ending == "expired" else 240)}
        api, runs = with_plugin(kubeconfigs.read(config, None).cluster, old, issued("new"))
        assert [api.request("GET", DEFAULT_NAMESPACE).status for _ in range(2)] == [200, 200]
    assert (proxy.callers, runs()) == (["new", "new"] if ending == "expired" else ["old", "new", "new"], 2)


def test_a_token_file_may_end_in_a_newline_and_be_rotated(real, cli, config):
    kubeconfigs.write(config, real.cluster, {"tokenFile": cli.write("token", "no-longer-valid\n").name})
    api = Api(config)
    assert reads(api) == {401}
    cli.write("token", f"{real.user['token']}\r\n")
    assert reads(api) == {200}


@pytest.mark.parametrize(
    ("user", "words"),
    [
        ({"token": "LEAK-one\nLEAK-two"}, "line break"),
        ({"tokenFile": "absent"}, "absent"),
        ({"client-certificate-data": "TEVBSw==", "client-key-data": "LEAK-key"}, "is incomplete"),
        ({"exec": {"apiVersion": "v", "command": "./absent", "installHint": "Get it."}}, "not installed. Get it."),
        ({"exec": {"apiVersion": "v", "command": "sh", "args": ["-c", "echo LEAK; echo LEAK >&2; exit 1"]}}, "failed"),
    ],
)
def test_a_bad_credential_is_explained_and_not_shown(real, config, capfd, caplog, user, words):
    kubeconfigs.write(config, real.cluster, user)
    with pytest.raises(QuotaspecError, match=words) as caught:
        Api(config)
    assert "LEAK" not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr(), caplog.text])


@pytest.mark.parametrize("source", ["file", "environment"])
@pytest.mark.parametrize("scheme", ["socks5", "http", "https"])
def test_a_proxy_gets_its_password_and_looks_the_name_up(real, cli, config, monkeypatch, scheme, source):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    authority = trustme.CA()
    trusted = cli.write("ca.pem", Path(real.cluster["certificate-authority"]).read_bytes() + authority.cert_pem.bytes())
    cluster = {"server": "https://api.invalid", "tls-server-name": "localhost", "certificate-authority": trusted.name}
    with tunnel(urlsplit(real.server).port, authority if scheme == "https" else None) as proxy:
        login = ":".join(quote(part, safe="") for part in LOGIN)
        address = f"{scheme}://{login}@127.0.0.1:{proxy.server_address[1]}"
        if source == "file":
            cluster["proxy-url"] = address
            monkeypatch.setenv("NO_PROXY", "*")
        else:
            monkeypatch.setenv("HTTPS_PROXY", address.removeprefix("http://"))
        kubeconfigs.write(config, cluster, real.user)
        api = Api(config)
        assert reads(api) == {200}
        assert first_event(api) == "ADDED"
    assert set(proxy.targets) == {"api.invalid"}


def test_an_older_authority_is_trusted_and_no_other(real, config):
    with spoiling_proxy(real.path, config, lambda *request: None, client_certificate=old_authority()):
        assert reads(Api(config)) == {200}
        assert not Credentials(config, None).current.tls.verify_flags & ssl.VERIFY_X509_STRICT
        front = kubeconfigs.read(config, None)
        strict = Credentials(config, None).current
        strict.tls.verify_flags |= ssl.VERIFY_X509_STRICT  # as Python 3.13 has it
        with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
            strict.connect().request("GET", front.server, retries=False)
        kubeconfigs.write(config, {**real.cluster, "server": front.server}, front.user)
        assert "CERTIFICATE_VERIFY_FAILED" in Api(config).ping()[1]
