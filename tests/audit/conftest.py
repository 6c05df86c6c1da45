import functools

import pytest
from audit.tenants import Auditor, Tenant, connected


@pytest.fixture(scope="module")
def live(module_keeper):
    """The cluster that is audited."""
    with connected(module_keeper.handle().kubeconfig) as run:
        yield run.main


@pytest.fixture
def tenant(live):
    return functools.partial(Tenant, live)


@pytest.fixture
def audit(live, kubeconfig, tmp_path):
    with connected(kubeconfig) as throwaway:
        yield Auditor(live, throwaway, tmp_path)
