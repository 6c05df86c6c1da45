"""A seeded sample of benchmarks/mutants.py. `tox -e mutants` runs them all."""

import subprocess
import sys

from support.cli import CHECKOUT


def test_no_mutant_of_a_sample_passes(kubeconfig, tmp_path):
    command = [sys.executable, CHECKOUT / "benchmarks" / "mutants.py", "--sample=20", "--seed=1", "--jobs=4"]
    done = subprocess.run([*command, f"--kubeconfig={kubeconfig}"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.endswith("20 mutants, 20 caught at the mutated step, 0 not\n"), done.stdout + done.stderr
    assert done.returncode == 0
