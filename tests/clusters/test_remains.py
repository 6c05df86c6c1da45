"""What a killed keeper leaves is removed by the next run, and nothing else is."""

import os
import signal
import socket
import subprocess
import sys
import tempfile

import psutil
import pytest
from support.cli import until
from support.engine import stand_in_engine

from quotaspec.clusters import engine as our_engine
from quotaspec.clusters import pool
from quotaspec.clusters.spec import Spec
from quotaspec.model.releases import DEFAULT


@pytest.fixture
def temporary(monkeypatch, tmp_path):
    """A temporary folder in which no other test's run tidies up."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.fixture
def run(temporary):
    clusters = pool.Pool()
    yield clusters
    clusters.close()


@pytest.fixture
def engine(monkeypatch):
    with stand_in_engine() as running:
        monkeypatch.setenv("DOCKER_HOST", running.env["DOCKER_HOST"])
        yield running


def process_of(keeper):
    return psutil.Process(int((keeper.folder / "pid").read_text()))


def kill(keeper):
    process_of(keeper).kill()
    until(lambda: not keeper.alive())


def end_abruptly(run):
    """All that SIGKILL does to a run's pool."""
    run._ownership.close()


def next_run():
    pool.Pool().close()


def running(processes):
    return [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def local_cluster(run):
    keeper = run.start(pool.choose("local", None, None)[0])
    keeper.handle()
    return keeper, process_of(keeper).children()


def starting_k3s(run, engine, release=DEFAULT):
    before = len(engine.containers)
    keeper = run.start(Spec("k3s", release))
    until(lambda: len(engine.containers) > before)
    return keeper


def test_the_next_run_ends_a_killed_keepers_servers_once_their_own_run_is_over(run, temporary):
    keeper, servers = local_cluster(run)
    kill(keeper)
    next_run()
    assert len(running(servers)) == 3
    end_abruptly(run)
    next_run()
    assert list(temporary.iterdir()) == []
    until(lambda: not running(servers))


def test_a_process_number_from_another_container_is_not_used(run):
    keeper, servers = local_cluster(run)
    kill(keeper)
    ours = (keeper.folder / "machine").read_text()
    (keeper.folder / "machine").write_text("elsewhere")
    keeper.remove_remains()
    assert len(running(servers)) == 3
    (keeper.folder / "machine").write_text(ours)
    run.close()
    assert not run.folder.exists()
    until(lambda: not running(servers))


def test_a_keeper_cleans_up_on_sighup(run):
    keeper, servers = local_cluster(run)
    process_of(keeper).send_signal(signal.SIGHUP)
    until(lambda: not keeper.alive())
    assert (keeper.folder.exists(), running(servers)) == (False, [])


def test_a_killed_runs_keeper_removes_its_container_and_that_of_a_killed_sibling(engine, run, temporary):
    killed, living = starting_k3s(run, engine), starting_k3s(run, engine, "1.33")
    kill(killed)
    process = process_of(living)
    end_abruptly(run)
    process.wait(60)
    assert (engine.containers, engine.volumes, list(temporary.iterdir())) == ({}, set(), [])


def test_the_next_run_removes_a_killed_keepers_container_and_not_a_live_one(engine, run):
    starting_k3s(run, engine)
    killed_run = pool.Pool()
    kill(starting_k3s(killed_run, engine))
    end_abruptly(killed_run)
    next_run()
    assert (list(engine.containers), engine.volumes) == (["c1"], {"c1"})
    assert (run.folder.exists(), killed_run.folder.exists()) == (True, False)


def test_with_the_engine_out_of_reach_the_key_goes_at_once_and_the_container_later(engine, run, monkeypatch):
    keeper = starting_k3s(run, engine)
    (keeper.folder / "kubeconfig").write_text("the admin's key")
    kill(keeper)
    end_abruptly(run)
    with monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{run.folder}/none")
        next_run()
    assert ([path.name for path in keeper.folder.iterdir()], list(engine.containers)) == (["engine"], ["c1"])
    next_run()
    assert (run.folder.exists(), engine.containers) == (False, {})


def test_of_containers_with_no_folder_only_our_own_long_stopped_ones_are_removed(engine, tmp_path):
    ours = {"quotaspec.io/keeper": str(tmp_path / "gone"), "quotaspec.io/user": f"{os.getuid()}@{socket.gethostname()}"}
    engine.add("stray", state="exited", labels=ours, age=3600)
    engine.add("running", labels=ours, age=3600)
    engine.add("starting", state="created", labels=ours)
    engine.add("another user's", state="exited", labels=ours | {"quotaspec.io/user": "7@other"}, age=3600)
    engine.add("another program's", state="exited", age=3600)
    our_engine.provide_image(DEFAULT)
    assert set(engine.containers) == engine.volumes == {"running", "starting", "another user's", "another program's"}


def test_folders_that_only_look_like_ours_stay(run, temporary, monkeypatch):
    namesake = temporary / "quotaspec-notes"
    namesake.mkdir()
    (namesake / "owner.lock").touch()
    end_abruptly(run)
    with monkeypatch.context() as patch:
        patch.setattr(os, "getuid", lambda: run.folder.stat().st_uid + 1)
        next_run()
    assert set(temporary.iterdir()) == {namesake, run.folder}
    next_run()
    assert set(temporary.iterdir()) == {namesake}


def test_a_keeper_leaves_even_if_its_signal_came_inside_a_finalizer(tmp_path):
    script = """
import pathlib, signal, sys
from quotaspec.clusters import keeper_process
from quotaspec.model.errors import NoCluster

class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def failing(spec, folder):
    Doomed()
    raise NoCluster("no")

keeper_process._server = failing
keeper_process.main(pathlib.Path(sys.argv[1]))
"""
    folder = tmp_path / "keeper"
    folder.mkdir()
    (folder / "spec.json").write_text('{"provider": "local", "release": "1.34.3"}')
    subprocess.run([sys.executable, "-c", script, folder], check=True, timeout=60)
    assert not folder.exists()
