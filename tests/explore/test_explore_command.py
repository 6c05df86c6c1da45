"""quotaspec explore, as a user would run it."""

import re
import signal

from packaging.version import Version
from support.cli import until
from support.manual import prints, shown_in

from quotaspec.explore.known import known_causes
from quotaspec.features import FOLDER


def test_what_it_writes_fails_and_is_known_so_it_exits_0(cli, kubeconfig):
    [(arguments, shown)] = shown_in("explore.md")
    done = cli(*arguments, "--minutes", "9")
    assert prints(done.output, shown)
    files = sorted((cli.folder / "reports/explore/found").glob("*.feature"))
    assert (done.status, len(files) > 0, f"{len(files)} cause" in done.output) == (0, True, True)
    assert done.output.count("See features/") == len(files)
    assert max(len(re.findall(r"^    (Given|When|Then|And) ", each.read_text(), re.M)) for each in files) <= 8
    rerun = cli("run", files[0].parent, "--kubeconfig", kubeconfig, "--timeout", "2", "--jobs", "2", "--no-html")
    assert list(rerun.verdicts.values()) == ["failed"] * len(files)


def test_a_new_cause_is_kept_on_ctrl_c_and_never_replaces_a_file(cli):
    mine = cli.write("reports/explore/found/notes.txt", "mine")
    hunt = cli.start("explore", "--seed", "1", "--minutes", "9", "--fault", "quota-always-full", "--jobs", "2")
    until(lambda: list(mine.parent.glob("*.feature")), 120)
    hunt.send_signal(signal.SIGINT)
    done = cli.finish(hunt)
    count = len(list(mine.parent.glob("*.feature")))
    assert (done.status, done.output.count("NEW "), f"{count} new" in done.output) == (130, count, True)
    assert mine.read_text() == "mine"


def test_a_cause_is_known_only_on_the_releases_that_its_scenario_names(cli):
    def known(release, *more):
        return known_causes([*FOLDER.rglob("*.feature"), *more], Version(release))

    regression = "harmless-edit/pod-deadline/must-specify"
    assert (regression in known("1.34.3"), regression in known("1.32.3")) == (True, False)
    ours = cli.write("a.feature", "@cause:x/y\nFeature: F\n@broken-in:>=1.30\nScenario: S\nThen it fits\n")
    assert known("1.32.3", ours, cli.write("bad.feature", "@cause:z\nnot Gherkin"))["x/y"] == ours
