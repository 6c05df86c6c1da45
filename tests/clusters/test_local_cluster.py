"""The local control plane: who can reach it, how it fails, and that it never outlives its run."""

import ssl
import urllib.request
from pathlib import Path

import psutil
import pytest
from support.cli import LINGERING, PASSING, feature, until

from quotaspec.clusters import packages
from quotaspec.model.releases import DEFAULT

SERVERS = {"etcd", "kube-apiserver", "kube-controller-manager"}


def servers_of(keeper):
    keeper.handle()
    return psutil.Process(int((keeper.folder / "pid").read_text())).children()


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def own_cache(cli):
    """A cache with the default release in it, whose programs a test may replace."""
    programs = cli.folder / f"cache/kubernetes-{DEFAULT}/bin"
    programs.mkdir(parents=True)
    (programs.parent / ".complete").touch()
    for name in SERVERS:
        (programs / name).symlink_to(packages.control_plane(DEFAULT) / name)
    cli.env["QUOTASPEC_CACHE"] = str(cli.folder / "cache")
    return programs


def test_it_listens_on_loopback_only_and_keeps_its_keys_private(shared_keeper):
    servers = servers_of(shared_keeper)
    assert {Path(server.exe()).name for server in servers} == SERVERS
    sockets = [each for process in (*servers, servers[0].parent()) for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert shared_keeper.folder.stat().st_mode & 0o077 == 0


def test_etcd_takes_only_clients_that_hold_its_key(shared_keeper):
    etcd = next(server for server in servers_of(shared_keeper) if server.name() == "etcd")
    ports = {each.laddr.port for each in etcd.net_connections() if each.status == "LISTEN"}
    assert len(ports) == 2
    for port in ports:
        tls = ssl.create_default_context(cafile=shared_keeper.folder / "ca.pem")
        with pytest.raises(OSError, match=r"(?i)certificate|reset|eof|pipe|closed"):
            urllib.request.urlopen(f"https://127.0.0.1:{port}/version", context=tls, timeout=10)
        tls.load_cert_chain(shared_keeper.folder / "cert.pem", shared_keeper.folder / "key.pem")
        assert b"etcdserver" in urllib.request.urlopen(f"https://127.0.0.1:{port}/version", context=tls).read()


@pytest.mark.parametrize("name", sorted(SERVERS))
def test_a_part_that_dies_gives_exit_3_and_its_log(cli, own_cache, name):
    (own_cache / name).unlink()
    (own_cache / name).write_text("#!/bin/sh\necho out of inodes >&2\nexit 7\n")
    (own_cache / name).chmod(0o755)
    done = cli.run({"a": PASSING}, "--cluster", "local")
    assert done.status == 3
    assert f"{name} exited with 7. Its log ends:\n  out of inodes" in done.output
    assert "out of inodes" in done.summary["problems"][0]


def test_a_release_that_the_channel_lacks_gives_exit_3_and_those_it_has(cli):
    done = cli.run({"a": PASSING}, "--cluster", "local", "--kubernetes", "1.34.99")
    assert (done.status, DEFAULT in done.output) == (3, True)


def test_once_installed_it_needs_no_network_and_ignores_proxies_and_kubeconfig_variables(cli):
    packages.control_plane(DEFAULT)
    cli.env |= dict.fromkeys(["HTTPS_PROXY", "https_proxy", "HTTP_PROXY"], "http://127.0.0.1:9")
    cli.env |= {"NO_PROXY": "", "no_proxy": "", "KUBECONFIG": str(cli.write("config", "not: [a kubeconfig"))}
    assert cli.run({"a": PASSING}, "--cluster", "local").status == 0


def test_after_sigkill_no_server_and_no_key_stays(cli):
    cli.write("a.feature", feature({"a": LINGERING}))
    run = cli.start("run", "a.feature", "--cluster", "local")
    assert any("capabilities" in line for line in run.stdout)
    processes = psutil.Process(run.pid).children(recursive=True)
    folder = Path(next(each for each in processes if each.name() == "etcd").cwd())
    run.kill()
    run.communicate()
    until(lambda: all(map(gone, processes)))
    assert not folder.parent.exists()


def test_scenarios_with_the_same_gates_share_a_cluster_that_has_them(cli):
    probe = """
from quotaspec.steps import then

@then("I note the server")
def note(project):
    on = 'name="ContainerRestartRules",stage="ALPHA"} 1' in project.api.ping("/metrics")[1]
    assert False, f"{project.api.server} {on}"
"""
    cli.write("conftest.py", probe)
    titles = ["plain", "@gate:ContainerRestartRules a", "@gate:ContainerRestartRules b", "@gate:NoSuchGate unknown"]
    results = cli.run(dict.fromkeys(titles, "Then I note the server"), "--cluster", "local", "--jobs", "2").results
    plain, first, second = (results[name]["message"].split()[:2] for name in ("plain", "a", "b"))
    assert (plain[1], first[1], first == second) == ("False", "True", True)
    assert results["unknown"]["verdict"] == "skipped"


def test_up_keeps_a_cluster_until_down(cli, own_cache):
    try:
        kubeconfig = cli("up").output.splitlines()[-1]
        assert cli("up").output.splitlines()[-1] == kubeconfig
        assert cli("up", "--kubernetes", "1.20").status == 2
        done = cli.run({"a": PASSING}, "--kubeconfig", kubeconfig)
        assert (done.status, done.results["a"]["cluster"]) == (0, "local")
        keeper = psutil.Process(int((Path(kubeconfig).parent / "pid").read_text()))
        processes = [keeper, *keeper.children()]
    finally:
        assert cli("down").status == 0
    until(lambda: all(map(gone, processes)))
    assert not Path(kubeconfig).exists()


def test_the_next_run_removes_what_the_killed_keeper_of_up_left(cli, own_cache):
    try:
        folder = Path(cli("up").output.splitlines()[-1]).parent
        keeper = psutil.Process(int((folder / "pid").read_text()))
        servers = keeper.children()
        keeper.kill()
        until(lambda: gone(keeper))
        assert cli.run({"a": PASSING}, "--cluster", "local").status == 0
        assert not folder.exists()
        until(lambda: all(map(gone, servers)))
    finally:
        cli("down")
