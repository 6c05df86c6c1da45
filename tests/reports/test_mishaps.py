"""A full disk, a kill and Ctrl-C: the folder never looks green, no verdict is lost, and the next run works."""

import contextlib
import hashlib
import itertools
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from stored import green_files, result, shown, store
from support.cli import CHECKOUT, feature, until

from quotaspec.model.errors import BadInput
from quotaspec.model.results import Summary
from quotaspec.reports.output import UNFINISHED, Output
from quotaspec.reports.storage import load_summary

STEPS = """
import contextlib, os, resource, signal
from pathlib import Path
import allure
from quotaspec.steps import then

def limit_files(pid=0):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (100, 100))

if os.environ.get("FULL_AT_START"):
    limit_files()

@then("all is well")
def well():
    allure.attach("x" * 100_000, "bulk")

@then("no file can grow")
def no_file_can_grow(request):
    limit_files()
    if hasattr(request.config, "workerinput"):
        limit_files(os.getppid())

@then("the disk fills up")
def fills_up():
    with contextlib.suppress(OSError):
        Path("reports/out/other").write_bytes(bytes(2_000_000))

@then("it hangs")
def hangs():
    Path("hanging").touch()
    signal.pause()
"""
WELL = "Then all is well"


@pytest.fixture
def out(cli):
    cli.write("conftest.py", STEPS)
    return cli.folder / "reports/out"


@pytest.fixture
def small_disk(out):
    out.mkdir(parents=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", out], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield out
    subprocess.run(["umount", "--lazy", out], check=True)


def assert_takes_the_next_run(out):
    store(out, "next", result("next", "passed"))
    assert (load_summary(out).tally(), len(green_files(out))) == ("1 passed", 4)


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize("at_start", ["yes", ""], ids=["start", "middle"])
def test_files_that_cannot_grow(cli, out, kubeconfig, jobs, at_start):
    store(out, "last night", result("a", "passed"))
    cli.env["FULL_AT_START"] = at_start
    done = cli.run({"a": WELL, "b": "Then no file can grow"}, "--kubeconfig", kubeconfig, "--jobs", jobs)
    assert (done.status, done.output.count("PROBLEM"), done.output.count("File too large")) == (2, 1, 1)
    assert ("Traceback" in done.output, green_files(out)) == (False, [])
    assert_takes_the_next_run(out)


def test_on_a_disk_that_fills_up_attachments_make_room_for_the_verdicts(cli, small_disk, kubeconfig):
    done = cli.run({"a": WELL, "b": "Then the disk fills up", "c": WELL}, "--kubeconfig", kubeconfig)
    assert (done.status, done.output.count("PROBLEM"), "is the disk full?" in done.output) == (1, 1, True)
    assert (list(done.verdicts.values()), green_files(small_disk)) == (["passed"] * 3, [])
    (small_disk / "other").unlink()
    assert_takes_the_next_run(small_disk)


@pytest.mark.parametrize(
    ("ending", "jobs", "status"), [(signal.SIGKILL, "1", -9), (signal.SIGINT, "1", 130), (signal.SIGINT, "2", 130)]
)
def test_a_run_that_is_ended_keeps_its_verdicts(cli, out, kubeconfig, ending, jobs, status):
    cli.write("a.feature", feature({"a": WELL, "b": "Then it hangs"}))
    process = cli.start("run", "a.feature", "--kubeconfig", kubeconfig, "--jobs", jobs)
    until(lambda: (cli.folder / "hanging").exists() and load_summary(out).scenarios)
    process.send_signal(ending)
    done = cli.finish(process)
    assert (done.status, "Traceback" in done.output, green_files(out)) == (status, False, [])
    done = cli("report", "reports/out", *([] if ending is signal.SIGKILL else ["--no-html"]))
    assert (done.verdicts, "1 problem(s), 1 passed" in done.output, green_files(out)) == ({"a": "passed"}, True, [])
    assert_takes_the_next_run(out)


class Killed(BaseException):
    pass


def test_a_kill_between_any_two_changes_to_the_folder(tmp_path, monkeypatch):
    """Each run is cut one file operation later than the last, until one gets through."""
    failed = Summary([result("a", "failed")], runs=["tonight"])

    def killing(operation):
        def call(*arguments, **named):
            if next(operations) >= allowed:
                raise Killed
            return operation(*arguments, **named)

        return call

    for allowed in itertools.count():
        out, operations, judged = tmp_path / str(allowed), itertools.count(), False
        store(out, "last night", result("a", "passed"))
        output = Output(out)
        with monkeypatch.context() as patch, contextlib.suppress(Killed):
            for name in ("replace", "unlink"):
                patch.setattr(Path, name, killing(getattr(Path, name)))
            output.begin(failed.runs)
            output.add(failed.scenarios[0])
            judged = True
            output.write(failed)
        output.finish(failed, with_html=False)
        if judged:
            assert load_summary(out).scenarios == failed.scenarios
        elif (out / "summary.json").exists() and load_summary(out).runs == ["tonight"]:
            assert (load_summary(out).problems, green_files(out)) == ([UNFINISHED], [])
        assert_takes_the_next_run(out)
        if next(operations) <= allowed:
            break
    assert allowed > 20


def test_a_verdict_after_one_that_was_cut_short_is_kept(tmp_path):
    output = Output(tmp_path)
    output.begin(["run"])
    output.add(result("cut", "passed"))
    os.truncate(tmp_path / "verdicts.jsonl", 30)
    output.add(result("whole", "failed"))
    assert [each.scenario for each in load_summary(tmp_path).scenarios] == ["whole"]


def test_a_verdict_whose_allure_result_is_lost_still_shows(cli):
    out = shutil.copytree(CHECKOUT / "tests/data/format-1", cli.folder / "old")
    for path in out.glob("allure-results/*-result.json"):
        if b'"name": "Changes"' in path.read_bytes():
            os.truncate(path, 100)
    assert cli("report", "old").status == 0
    assert {each["name"]: each["status"] for each in shown(out)} == {
        "Changes": "failed",
        "Known": "skipped",
        "Elsewhere": "skipped",
    }


@pytest.fixture
def released(tmp_path):
    """A folder as 0.1.0 kept it, with one digest for each file."""
    store(tmp_path, "old", result("a", "passed"))
    (tmp_path / "index.html").write_text(
        "<!DOCTYPE html>\n<html>\n<title> quotaspec on local 1.34.3 </title>" + "x" * 99
    )
    (tmp_path / "summary.html").unlink()
    (tmp_path / "summary.md").write_text(
        "## quotaspec: 1 passed\n\n| cluster | verdicts |\n|---|---|\n| local | 1 passed |\n"
    )
    names = ("summary.json", "junit.xml", "summary.md", "index.html")
    digests = {name: hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() for name in names}
    (tmp_path / "quotaspec-files.json").write_text(json.dumps(digests))
    return tmp_path


@pytest.mark.parametrize("size", [0, 90])
@pytest.mark.parametrize(
    "name", ["summary.json", "junit.xml", "summary.md", "index.html", "quotaspec-files.json", "history.jsonl"]
)
def test_a_folder_that_the_first_release_left_half_written_takes_the_next_run(released, name, size):
    os.truncate(released / name, min(size, (released / name).stat().st_size - 2))
    assert_takes_the_next_run(released)


def test_what_only_looks_like_ours_is_moved_and_never_lost(released):
    os.truncate(released / "index.html", 90)
    cut = (released / "index.html").read_text()
    (released / "index.html.old").write_text("mine")
    assert "index.html.old1" in store(released, "next", result("a", "passed"))[0]
    assert [(released / name).read_text() for name in ("index.html.old", "index.html.old1")] == ["mine", cut]


@pytest.mark.parametrize("ledger", [None, "", '{"summary'])
@pytest.mark.parametrize("name", ["summary.json", "junit.xml", "summary.md", "index.html", "history.jsonl"])
def test_a_users_own_file_is_never_replaced(released, name, ledger):
    if ledger is not None:
        (released / "quotaspec-files.json").write_text(ledger)
    (released / name).write_text("mine")
    with pytest.raises(BadInput, match=name):
        Output(released)
    assert ((released / name).read_text(), list(released.glob("*.old"))) == ("mine", [])


def test_notes_in_a_summary_are_the_users_own(released):
    with (released / "summary.md").open("a") as page:
        page.write("My notes.\n")
    with pytest.raises(BadInput, match=r"summary\.md"):
        Output(released)
