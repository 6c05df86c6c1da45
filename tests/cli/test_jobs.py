import os

import pytest

from quotaspec.cli.jobs import default_jobs
from quotaspec.inputs.options import Options
from quotaspec.inputs.places import Place

FILE = "features/bugs/pod-update-after-policy.feature"


@pytest.mark.parametrize(
    ("paths", "options", "on_ours", "on_another"),
    [
        ([], {}, 3, 8),
        ([], {"tags": "bug:k8s-137150"}, 1, 1),
        ([FILE], {}, 1, 3),
        ([f"{FILE}:13"], {}, 1, 1),
        ([f"{FILE}:13"], {"repeat": 100}, 3, 8),
        ([], {"shard": "1/100"}, 1, 1),
    ],
)
def test_workers_follow_the_scenarios_and_the_cluster(monkeypatch, paths, options, on_ours, on_another):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    places = [*map(Place.read, paths)]
    assert [default_jobs(Options(**options), places, is_ours=ours) for ours in (True, False)] == [on_ours, on_another]
