"""Three nights of the example team's fleet, with an upgrade among them, and the mornings' pages in a real browser."""

import json
import os
import pty
import re
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect
from stored import green_files
from support.cli import CHECKOUT, FAILING, LINGERING, PASSING, feature, until

DEADLINE = "A pod with no resources takes a deadline under a CPU quota"
DEFAULTS = "A container with no resources gets the small tier's defaults"
ACCEPTANCE = f"""
[[tool.quotaspec.clusters.next.accept]]
verdict = "failed"
scenario = "{DEFAULTS}"
message = "100m 150m"
reason = "OPS-7"
"""


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def nights(module_cli, module_keeper):
    team, handle = module_cli, module_keeper.handle()
    shutil.copytree(CHECKOUT / "examples/team", team.folder, dirs_exist_ok=True)
    settings, kept = team.folder / "pyproject.toml", []
    edit(settings, '"built-in"', '"features/bugs/older-pod-deadline-refused-again.feature"')
    edit(settings, '"1.34"', '"1.32.3"')
    team.write("features/more.feature", feature({"@before:1.33 @bug:k8s-124351 Old": PASSING}))
    shutil.copy(handle.kubeconfig, team.folder / "prod")
    team.env |= {"PROD_KUBECONFIG": "prod", "STAGING_KUBECONFIG": "staging"}

    workflow = (team.folder / ".github/workflows/nightly.yml").read_text()
    command = re.search(r"^ +quotaspec (run .*)", workflow, re.M)[1].split()

    def night(*arguments):
        done = team(*command, "--timeout=2", *arguments)
        kept.append(replace(done, out=shutil.copytree(done.out, team.folder / f"reports/night-{len(kept)}")))

    with socket.socket() as nobody:  # bound, and not listening
        nobody.bind(("127.0.0.1", 0))
        config = json.loads(Path(handle.kubeconfig).read_text())
        config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{nobody.getsockname()[1]}"
        team.write("staging", json.dumps(config))
        night("--no-html")
        edit(settings, '"1.32.3"', '"1.34"')
        edit(team.folder / "tiers/small.yaml", "cpu: 100m", "cpu: 150m")
        kubectl = [Path(handle.programs) / "kubectl", f"--kubeconfig={handle.kubeconfig}", "--namespace=default"]
        subprocess.run([*kubectl, "create", "quota", "q", "--hard=count/secret=1"], check=True)
        night()
    subprocess.run([*kubectl, "delete", "quota", "q"], check=True)
    edit(settings, '[tool.quotaspec.clusters.staging]\nkubeconfig = "$STAGING_KUBECONFIG"', ACCEPTANCE)
    edit(settings, '"smoke or tiers"', '"bug:k8s-24351"')
    shutil.rmtree(team.folder / "reports/out/runs")  # CI keeps the history alone
    night("--no-html")
    return kept


def news(done):
    pattern = r"^(Newly \w+|New finding|Known bug appears|Mended): [^:]+: (.*) \((\w+) [\d.]+\)$"
    return set(re.findall(pattern, done.output, re.M))


def test_a_cluster_that_is_down_stops_no_other_and_is_never_green(nights):
    first = nights[0]
    assert (first.status, first.summary["down"], green_files(first.out), news(first)) == (3, ["staging"], [], set())
    assert {(each["name"], each["verdict"]) for each in first.summary["scenarios"]} == {
        ("next", "passed"),
        ("prod", "passed"),
    }
    assert re.search(r"^staging +down$", first.output, re.M)


def test_the_night_of_an_upgrade_says_what_changed_on_each_cluster(nights):
    assert nights[1].status == 1
    assert news(nights[1]) == {
        ("Newly failing", DEFAULTS, "next"),
        ("Known bug appears", DEADLINE, "next"),
        ("Newly skipped", "Old", "next"),
        ("Newly failing", DEFAULTS, "prod"),
        ("New finding", "dead-key ResourceQuota/q count/secret", "prod"),
    }
    summary = (nights[1].out / "summary.md").read_text()
    assert len(re.findall(r"^- \*\*(New|Known bug appears)", summary, re.M)) == 5
    assert "[k8s-24351](https://github.com/kubernetes/kubernetes/issues/24351)" in summary


def test_an_accepted_failure_is_green_and_still_in_sight(nights):
    last = nights[2]
    assert (last.status, news(last)) == (0, {("Mended", "dead-key ResourceQuota/q count/secret", "prod")})
    assert f"{DEFAULTS} (next 1.34.3): Accepted: OPS-7" in (last.out / "summary.md").read_text()
    assert "4 scenario(s) of that night were not run" in (last.out / "summary.html").read_text()


@pytest.mark.parametrize(("width", "scheme", "background"), [(390, "dark", "21, 24, 30"), (1280, "light", "255")])
def test_the_page_reads_at_either_width(nights, page, width, scheme, background):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.goto((nights[1].out / "summary.html").as_uri())
    expect(page.locator("h1")).to_have_text(
        "staging down, 2 newly failing, 1 new finding, 1 known bug appears, 1 newly skipped"
    )
    expect(page.locator("h2")).to_have_text(["What changed", "Known bugs", "Scenario by cluster", "What was covered"])
    expect(page.get_by_role("heading", name="next 1.34.3")).to_contain_text("when it was 1.32.3")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("Math.max(...[...document.querySelectorAll('*')].map(each => each.scrollWidth))") <= width
    assert background in page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_a_bugs_number_finds_that_bug_alone_and_a_line_leads_to_its_detail(nights, page):
    page.goto((nights[1].out / "summary.html").as_uri())
    rows = page.locator(".grid tbody th").filter(visible=True)
    for number, title in (("24351", DEADLINE), ("k8s-124351", "Old")):
        page.get_by_role("searchbox").fill(number)
        expect(rows).to_have_text([re.compile(f"^{title}")])
    page.get_by_role("searchbox").fill("2435")
    expect(page.get_by_text("No scenario matches.")).to_be_visible()
    page.get_by_role("link", name=DEFAULTS).last.click()
    for text in ("requests.cpu  100m      150m", "prod 1.34.3", "Regression, newly failing"):
        expect(page.get_by_text(text).first).to_be_visible()


def test_an_interrupted_night_keeps_its_verdicts_and_is_red(cli, kubeconfig):
    clusters = "".join(f'[tool.quotaspec.clusters.{name}]\nkubeconfig = "{kubeconfig}"\njobs = 1\n' for name in "ab")
    cli.write("pyproject.toml", clusters)
    cli.write("a.feature", feature({"first": PASSING, "second": LINGERING}))
    process = cli.start("run", "a.feature", "--on", "all")
    until(lambda: len(list(cli.folder.glob("reports/out/runs/*/verdicts.jsonl"))) == 2)
    process.send_signal(signal.SIGINT)
    done = cli.finish(process)
    assert (done.status, done.summary["counts"], green_files(done.out)) == (130, {"passed": 2}, [])


def test_a_terminal_gets_a_bar_and_colour_and_a_log_neither(cli, kubeconfig):
    log = cli.run({"a": PASSING, "b": FAILING}, "--kubeconfig", kubeconfig).output
    assert ("\x1b" in log, "━" in log, re.search(r"^[.F]+\b", log.replace("FAILED", ""), re.M)) == (False, False, None)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "quotaspec", "run", "test.feature", f"--kubeconfig={kubeconfig}", "--no-html"]
    environment = {**cli.env, "TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen(command, cwd=cli.folder, env=environment, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = subprocess.run(["cat"], stdin=ours, capture_output=True, text=True).stdout
    assert (process.returncode, "━" in shown, "2/2" in shown) == (1, True, True)
    assert re.search(r"\x1b\[31m1 failed.*\x1b\[32m1 passed", shown)
    assert re.search(r"\x1b\[31m\S*FAILED: b", shown)
