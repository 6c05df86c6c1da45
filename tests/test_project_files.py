"""The docs and workflows say what is so."""

import re
import subprocess

from support.cli import CHECKOUT

from quotaspec.clusters import packages
from quotaspec.features import FOLDER
from quotaspec.inputs.options import OPTIONS
from quotaspec.inputs.tags import _FORMS
from quotaspec.model.capabilities import Capability
from quotaspec.model.faults import FAULTS


def docs(*names):
    return "".join((CHECKOUT / "docs" / name).read_text() for name in names)


def test_the_reference_page_is_current_and_every_sentence_has_an_example_in_the_suite(cli):
    page = cli("steps", "--markdown").output
    assert page == docs("sentences.md"), "run: quotaspec steps --markdown > docs/sentences.md"
    assert page.count("\n\n**`") == page.count("```gherkin")


def test_the_coverage_page_agrees_with_the_tags():
    tagged = {
        (name, path.name)
        for path in FOLDER.glob("*/*.feature")
        for name in re.findall(r"@covers:(\S+)", path.read_text())
    }
    rows = re.findall(r"^\| ([KLIO][\w, -]*\d) \|.*\| (.*) \|$", docs("coverage.md"), re.M)
    listed = {
        (name, file)
        for names, files in rows
        for name in names.split(", ")
        for file in re.findall(r"([\w-]+\.feature)\)", files)
    }
    assert listed == tagged


def test_every_option_tag_capability_and_fault_is_in_the_manual():
    manual = docs(*(path.name for path in (CHECKOUT / "docs").glob("*.md")))
    names = [f"--{name}" for name in OPTIONS if name != "only"] + [f"@{name}:" for name in _FORMS]
    assert [name for name in (*names, *Capability, *FAULTS) if f"`{name}" not in manual] == []


def test_the_scenarios_in_the_manual_run(cli, kubeconfig):
    pages = docs("writing.md").partition("## Make it a known bug")[2] + (CHECKOUT / "README.md").read_text()
    for number, text in enumerate(re.findall(r"```gherkin\n((?:@[^\n]*\n)?Feature:.*?)```", pages, re.S)):
        cli.write(f"{number}.feature", text)
    done = cli("run", ".", "--kubeconfig", kubeconfig, "--no-html")
    assert (done.status, len(done.results) > 1) == (0, True)


def test_the_workflows_pass_actionlint():
    actionlint = packages.install("actionlint", ["actionlint"]) / "actionlint"
    workflows = [*CHECKOUT.glob(".github/workflows/*.yml"), *CHECKOUT.glob("examples/*/.github/workflows/*.yml")]
    assert len(workflows) == 4
    subprocess.run([actionlint, *workflows], check=True)
