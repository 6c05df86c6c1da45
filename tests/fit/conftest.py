import contextlib
import functools
from pathlib import Path

import pytest
from fit import apps

from quotaspec.inputs.options import Options
from quotaspec.session.run import Run


@pytest.fixture(scope="module")
def cluster(kubeconfig):
    run = Run(Options(kubeconfig=Path(kubeconfig)))
    with contextlib.closing(run.pool):
        run.connect()
        yield run.main


@pytest.fixture
def play(cluster, tmp_path):
    return functools.partial(apps.play, cluster, tmp_path)
