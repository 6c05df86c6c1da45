"""The figures of docs/performance.md, side by side in one run: python benchmarks/speed.py [PART...]"""

import contextlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import psutil
from baselines import bare_reference, bare_start, far_away

from quotaspec.clusters import packages, pool
from quotaspec.model.releases import DEFAULT

HERE = Path(__file__).resolve().parent
REFERENCE = str(HERE / "reference.feature")
SCRATCH = Path(tempfile.mkdtemp())
QUOTASPEC = [sys.executable, "-m", "quotaspec"]
RUN = [*QUOTASPEC, "run", "--no-html", f"--out={SCRATCH}/out"]
LOCAL = "--cluster=local"


def show(what: str, figure: str, target: str = "") -> None:
    print(f"| {what} | {figure} | {target} |", flush=True)


def seconds(*command: str, status: int = 0, cwd: Path = SCRATCH, **environment: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode != status:
        raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def median(measure: Callable[[], float], times: int = 3) -> float:
    return statistics.median(measure() for _ in range(times))


@contextlib.contextmanager
def cluster() -> Iterator[tuple[Path, str]]:
    clusters = pool.Pool()
    try:
        handle = clusters.start(pool.choose("local", None, None)[0]).handle()
        yield Path(handle.kubeconfig), str(handle.programs)
    finally:
        clusters.close()


def each_further(run: Callable[[int], float], rounds: int) -> float:
    """Seconds for one more scenario, with all that the tool does for it but without its start-up."""
    return (run(rounds + 1) - run(1)) / rounds


def reference() -> None:
    with cluster() as (kubeconfig, programs):
        ours = lambda rounds: seconds(*RUN, REFERENCE, f"--kubeconfig={kubeconfig}", f"--repeat={rounds}", "--jobs=1")  # noqa: E731

        def theirs(rounds: int) -> float:
            command = [
                sys.executable,
                "-m",
                "pytest",
                "--noconftest",
                "-p",
                "no:cacheprovider",
                "--k8s-provider=external",
            ]
            copy = shutil.copy(kubeconfig, SCRATCH / "theirs")  # it deletes the file when it is done
            command += [f"--k8s-kubeconfig-override={copy}", str(HERE / "reference_pytest_kubernetes.py")]
            path = f"{programs}{os.pathsep}{os.environ['PATH']}"
            return seconds(*command, ROUNDS=str(rounds), PATH=path, KUBECACHEDIR=str(SCRATCH / "kube"))

        ours(1), theirs(1)  # warm both
        rounds = [
            (each_further(ours, 100), each_further(theirs, 10), bare_reference(kubeconfig, 100)) for _ in range(3)
        ]
    mine, other, bare = (statistics.median(column) * 1000 for column in zip(*rounds, strict=True))
    show("reference scenario", f"{mine:.1f} ms")
    show("the same with pytest-kubernetes", f"{other:.0f} ms: {other / mine:.1f}x ours", "at least 25x")
    show("the same as bare requests", f"{bare:.1f} ms: ours is {mine / bare:.2f}x", "at most 1.5x")


def etcd() -> None:
    """QUOTASPEC_OTHER_ETCD names the program of an etcd from 3.5.13 on, which the channel lacks."""
    if not (other := os.environ.get("QUOTASPEC_OTHER_ETCD")):
        show("the same on another etcd", "not run: set QUOTASPEC_OTHER_ETCD")
        return
    programs = SCRATCH / f"cache/kubernetes-{DEFAULT}/bin"
    programs.mkdir(parents=True)
    (programs.parent / ".complete").touch()
    for program in packages.control_plane(DEFAULT).iterdir():
        (programs / program.name).symlink_to(other if program.name == "etcd" else program)
    other_cache = {"QUOTASPEC_CACHE": str(SCRATCH / "cache")}

    def further(kubeconfig: Path) -> float:
        command = [*RUN, REFERENCE, f"--kubeconfig={kubeconfig}", "--jobs=1"]
        return each_further(lambda rounds: seconds(*command, f"--repeat={rounds}"), 100)

    with cluster() as (old, _), mock.patch.dict(os.environ, other_cache), cluster() as (new, _):
        pairs = [(further(old), further(new)) for _ in range(3)]
    before, after = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
    show("the same on another etcd", f"{after:.1f} ms: {after / before:.2f}x {before:.1f} ms", "at most 1.2x")
    show("whole suite on that etcd", f"{seconds(*RUN, LOCAL, **other_cache):.1f} s")


def start() -> None:
    def first_verdict() -> float:
        started = time.perf_counter()
        with subprocess.Popen([*RUN, REFERENCE, "-v"], cwd=SCRATCH, stdout=subprocess.PIPE, text=True) as run:
            next(line for line in run.stdout if re.search(r"released.* passed", line))
            took = time.perf_counter() - started
            run.communicate()
        return took

    pairs = [(first_verdict(), bare_start()) for _ in range(7)]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    show("command to first verdict", f"{ours:.2f} s: {ours / bare:.2f}x a bare start of {bare:.2f} s", "at most 1.3x")


def suites() -> None:
    with cluster() as (kubeconfig, _):
        took = median(lambda: seconds(*RUN, f"--kubeconfig={kubeconfig}", "--tags=conformance"))
        show("13 conformance behaviours, running cluster", f"{took:.2f} s", "3 s")
        one_file = [*QUOTASPEC, "run", REFERENCE, f"--kubeconfig={kubeconfig}"]
        with_html, without = (median(lambda more=more: seconds(*one_file, *more)) for more in ([], ["--no-html"]))
        show("one file, running cluster", f"{without:.2f} s; {with_html:.2f} s with HTML", "2 s")
    show("smoke, cluster start included", f"{median(lambda: seconds(*RUN, LOCAL, '--tags=smoke')):.1f} s", "8 s")


def whole() -> None:
    healthy, bare = map(statistics.median, zip(*[(seconds(*RUN, LOCAL), bare_start()) for _ in range(3)], strict=True))
    show("whole suite", f"{healthy:.1f} s: {healthy / bare:.1f} bare starts", "at most 5")
    show("its HTML", f"{seconds(*QUOTASPEC, 'report', 'out'):.1f} s")
    show("the same with `--jobs 1`", f"{seconds(*RUN, LOCAL, '--jobs=1'):.1f} s")
    verdicts = sum(counts().values())
    broken = seconds(*RUN, LOCAL, "--fault=quota-admission-off", status=1)
    assert sum(counts().values()) == verdicts
    show("the same with quota admission off", f"{broken:.1f} s: {broken / healthy:.1f} healthy runs", "at most 4")


def counts() -> dict[str, int]:
    return json.loads((SCRATCH / "out/summary.json").read_text())["counts"]


def commands() -> None:
    for word, target in (("--help", "0.3 s"), ("steps", "1 s"), ("lint", "1.5 s")):
        show(f"`{word}`", f"{median(lambda word=word: seconds(*QUOTASPEC, word), 7):.2f} s", target)


def scale() -> None:
    header, _, scenario = Path(REFERENCE).read_text().partition("  Scenario:")
    each = {}
    for count in (200, 2000):
        for number in range(count // 50):
            scenarios = "".join(f"  Scenario: {at}{scenario}" for at in range(50))
            (SCRATCH / str(count)).mkdir(exist_ok=True)
            (SCRATCH / f"{count}/{number}.feature").write_text(header + scenarios)
        with cluster() as (kubeconfig, _):
            overhead = seconds(*RUN, REFERENCE, f"--kubeconfig={kubeconfig}")
            samples, started = [], time.perf_counter()
            run = psutil.Popen(
                [*RUN, str(count), f"--kubeconfig={kubeconfig}", "--jobs=1"], cwd=SCRATCH, stdout=subprocess.DEVNULL
            )
            while run.poll() is None:
                with contextlib.suppress(psutil.Error):
                    samples.append((run.memory_info().rss, run.num_threads(), run.num_fds()))
                    run.wait(0.2)
            each[count] = (time.perf_counter() - started - overhead) / count
        assert counts() == {"passed": count}
        memory, threads, files = map(max, zip(*samples, strict=True))
        figure = (
            f"{each[count] * 1000:.1f} ms each; at most {memory / 1e6:.0f} MB, {threads} threads, {files} descriptors"
        )
        show(f"{count:,} scenarios", figure, "300 MB")
    show("2,000 against 200, for each scenario", f"{each[2000] / each[200]:.2f}x", "at most 1.3x")


def interfaces() -> None:
    failing = SCRATCH / "failing.feature"
    failing.write_text(Path(REFERENCE).read_text().replace("exceeded quota", "something else"))
    known_bug = str(HERE.parent / "features/bugs/older-pod-deadline-refused-again.feature")
    ways = {"CLI": [*QUOTASPEC, "run"], "pytest": [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]}
    if tox := shutil.which("tox"):
        ways["tox"] = [tox, "-e", "run", "--"]
    with cluster() as (kubeconfig, _):
        options = [f"--kubeconfig={kubeconfig}", "--no-html", f"--out={SCRATCH}/out"]
        for name, command in ways.items():
            # The first path is inside the checkout, so that pytest finds the conftest.py there.
            figures = [
                median(
                    lambda arguments=[*command, *paths, *options], status=status: seconds(
                        *arguments, status=status, cwd=HERE.parent
                    )
                )
                for paths, status in (([REFERENCE], 0), ([REFERENCE, str(failing)], 1), ([known_bug], 0))
            ]
            show(f"{name}: passing, failing, known bug", ", ".join(f"{figure:.2f} s" for figure in figures))


def distant() -> None:
    with cluster() as (kubeconfig, _), far_away(kubeconfig, SCRATCH / "far", 0.05):
        far = f"--kubeconfig={SCRATCH / 'far'}"
        took = each_further(lambda rounds: seconds(*RUN, REFERENCE, far, f"--repeat={rounds}", "--jobs=1"), 20)
        show(
            "50 ms away: reference scenario", f"{took:.2f} s; bare requests {bare_reference(SCRATCH / 'far', 5):.2f} s"
        )
        smoke = median(lambda: seconds(*RUN, far, "--tags=smoke"))
        show("50 ms away: smoke and clean-up", f"{smoke:.1f} s", "at most 15 s")


PARTS = {part.__name__: part for part in (reference, etcd, start, suites, whole, commands, scale, interfaces, distant)}

if __name__ == "__main__":
    print("| what | measured | target |\n|---|---|---|")
    try:
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
    finally:
        shutil.rmtree(SCRATCH)
