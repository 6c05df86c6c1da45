"""The whole suite over and over, in random order, on 4 workers and busy cores. No verdict may be wrong."""

import argparse
import collections
import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from quotaspec.model.releases import DEFAULT
from quotaspec.reports.storage import load_summary

ROUNDS_PER_CLUSTER = 5


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(os.cpu_count() or 2)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()


def soak(release: str, wanted: int, seed: int, out: Path) -> int:
    counts: collections.Counter[str] = collections.Counter()
    wrong, started = 0, time.monotonic()
    while (ran := counts.total() - counts["skipped"]) < wanted:
        folder = out / f"{release}-{seed}"
        command = [sys.executable, "-m", "quotaspec", "run", "--cluster=local", f"--kubernetes={release}", "--jobs=4"]
        command += [f"--repeat={ROUNDS_PER_CLUSTER}", f"--shuffle={seed}", "--no-html", f"--out={folder}"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        run = load_summary(folder)
        if run.problems:
            raise SystemExit(f"{folder}: {run.problems}")
        for result in run.having("failed", "broken", "inconclusive", "fixed"):
            wrong += 1
            print(f"{result.verdict} in {folder}: {result.full_name}\n  {result.step}\n{result.message}\n", flush=True)
        counts.update(run.counts())
        seed += 1
    print(f"{release}: {ran} scenarios ran in {time.monotonic() - started:.0f} s, {wrong} wrong: {dict(counts)}")
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--newest", type=int, default=5000, help=f"scenarios to run on {DEFAULT}")
    parser.add_argument("--old", type=int, default=1000, help="scenarios to run on 1.20.3")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("reports/out/soak"))
    options = parser.parse_args()
    with busy_cores():
        plan = {DEFAULT: options.newest, "1.20.3": options.old}
        return int(bool(sum(soak(release, wanted, options.seed, options.out) for release, wanted in plan.items())))


if __name__ == "__main__":
    raise SystemExit(main())
