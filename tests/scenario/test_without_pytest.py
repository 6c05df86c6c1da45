"""A scenario's operations need no pytest."""

import subprocess
import sys

PROGRAM = """
import contextlib, pathlib, sys
from quotaspec.inputs.options import Options
from quotaspec.model.pods import manifest, pod_spec
from quotaspec.model.results import Phase
from quotaspec.scenario.project import Project
from quotaspec.session.run import Run

run = Run(Options(kubeconfig=pathlib.Path(sys.argv[1])))
run.connect()
with contextlib.closing(run.pool), Project(run.main) as project:
    project.create(manifest("quota", "q", spec={"hard": {"pods": "0"}}))
    project.begin_step(Phase.WHEN)
    print(project.create(manifest("pod", "p", spec=pod_spec())).cause.name, "pytest" in sys.modules)
"""


def test_a_project_works_in_a_plain_program(kubeconfig):
    done = subprocess.run([sys.executable, "-P", "-c", PROGRAM, kubeconfig], capture_output=True, text=True)
    assert done.stdout.split() == ["QUOTA", "False"], done.stderr
