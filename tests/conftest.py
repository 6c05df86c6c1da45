import signal

import pytest
from hypothesis import settings
from support.cli import Cli

from quotaspec.clusters import pool
from quotaspec.kube.api import Api

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# A background job ignores SIGINT and one under nohup SIGHUP, and so would the runs that tests interrupt.
for ending in (signal.SIGINT, signal.SIGHUP):
    signal.signal(ending, signal.default_int_handler)


def _real_cluster():
    clusters = pool.Pool()
    try:
        yield clusters.start(pool.choose("local", None, None)[0])
    finally:
        clusters.close()


shared_keeper = pytest.fixture(_real_cluster, scope="session", name="shared_keeper")
own_keeper = pytest.fixture(_real_cluster, name="own_keeper")
module_keeper = pytest.fixture(_real_cluster, scope="module", name="module_keeper")


@pytest.fixture(scope="session")
def kubeconfig(shared_keeper):
    """A real local control plane, which runs know to be a throwaway one."""
    return shared_keeper.handle().kubeconfig


@pytest.fixture(scope="session")
def api(shared_keeper, kubeconfig):
    return Api(shared_keeper.folder / "kubeconfig")


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="module")
def module_cli(tmp_path_factory):
    return Cli(tmp_path_factory.mktemp("user"))
