"""Which release, image and etcd a cluster gets, and what a machine that can have none is told."""

import subprocess
import sys

import pytest
from packaging.version import Version

from quotaspec.clusters import choice, etcd_versions, k3s_images, packages
from quotaspec.model.errors import NoCluster


@pytest.mark.parametrize(
    ("release", "tag"),
    [
        ("1.34", "v1.34.3-k3s1"),
        ("1.31.9", "v1.31.9-k3s1"),
        ("1.25", "v1.25.16-k3s4"),
        ("1.30.2", "v1.30.2-k3s2"),
        ("latest", "v1.37.1-k3s1"),
    ],
)
def test_the_tag_of_a_release(release, tag):
    assert k3s_images.image(choice.resolve("k3s", release)) == f"rancher/k3s:{tag}"


def test_every_minor_release_up_to_the_newest_has_a_tag_and_a_later_one_must_be_named_in_full():
    minors = list(range(17, k3s_images.NEWEST.minor + 1))
    assert [k3s_images.in_full(f"1.{number}").minor for number in minors] == minors
    with pytest.raises(NoCluster, match="name the patch release"):
        k3s_images.image("1.99")


@pytest.mark.parametrize(
    ("kubernetes", "available", "chosen", "has_been_run"),
    [
        ("1.34.3", "3.3.15 3.4.16 3.4.40 3.5.16 3.7.1", "3.4.16", True),
        ("1.17.5", "3.4.16 3.7.1", "3.4.16", True),
        ("1.34.3", "3.5.16 3.5.30 3.7.1", "3.5.16", True),
        ("1.34.3", "3.5.30 3.6.7 3.7.1", "3.5.30", False),
        ("1.30.3", "3.6.7 3.7.1", "3.6.7", False),
        ("1.36.0", "3.4.16 3.6.5 3.6.7 3.7.1", "3.6.7", False),
        ("1.37.1", "3.4.16 3.6.7 3.7.1 3.8.0 4.0.0", "3.7.1", False),
    ],
)
def test_etcd_is_one_that_has_been_run_with_the_release_if_there_is_one(kubernetes, available, chosen, has_been_run):
    etcd = etcd_versions.best_for(Version(kubernetes), map(Version, available.split()))
    assert (str(etcd), etcd_versions.has_been_run(etcd, Version(kubernetes))) == (chosen, has_been_run)


def test_latest_is_the_channels_newest():
    assert Version(choice.resolve("local", "latest")) == max(packages.available_releases())


def test_with_no_network_latest_is_the_newest_that_is_installed(monkeypatch, tmp_path, capsys):
    def offline(package):
        raise NoCluster("no network")

    monkeypatch.setattr(packages, "_builds", offline)
    monkeypatch.setenv("QUOTASPEC_CACHE", str(tmp_path))
    with pytest.raises(NoCluster, match="no network"):
        choice.resolve("local", "latest")
    for release in ("1.20.3", "1.33.4"):
        packages.once(f"kubernetes-{release}", lambda folder: None)
    assert choice.resolve("local", "latest") == "1.33.4"
    assert "Choosing among the releases that are installed: no network" in capsys.readouterr().err


def test_a_platform_with_no_servers_is_told_so_with_why_k3s_was_not_taken(monkeypatch, tmp_path):
    monkeypatch.setattr(packages, "_builds", lambda package: {})
    monkeypatch.setenv("QUOTASPEC_CACHE", str(tmp_path))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(
        NoCluster, match=r"no Kubernetes server for \w+-\w+.*--kubeconfig.*\n.*no Docker engine answers"
    ):
        choice.choose("auto", None, None)


def test_a_cache_that_cannot_be_written_is_named(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("QUOTASPEC_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(NoCluster, match=r"cannot write to .*Set QUOTASPEC_CACHE"):
        choice.choose("local", None, None)


@pytest.mark.parametrize("kind", ["auto", "k3s", "local"])
def test_windows_is_told_what_works_there(monkeypatch, kind):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(NoCluster, match=r"WSL.*--kubeconfig"):
        choice.choose(kind, None, None)


def test_every_module_imports_without_what_windows_lacks():
    script = """
import importlib, os, pkgutil, signal, sys
import docker, quotaspec.clusters
sys.modules["fcntl"] = None
del signal.SIGHUP, signal.SIGKILL, signal.pthread_kill, os.killpg, os.getuid
for module in pkgutil.iter_modules(quotaspec.clusters.__path__, "quotaspec.clusters."):
    importlib.import_module(module.name)
"""
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
