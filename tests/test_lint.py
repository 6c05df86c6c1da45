"""Each mistake is found with its file, its line and a mend. The line is the one marked with «."""

import pytest
from support.cli import PASSING, feature

THEN = "Then the request is accepted"
WHEN = 'When I create a secret "s"'


def scenario(*lines):
    return "\n".join(["Feature: F", "Scenario: S", *lines, ""])


def outline(*lines):
    return scenario(*lines).replace("Scenario:", "Scenario Outline:")


def tagged(tag):
    return f"Feature: F\n{tag}«\nScenario: S\n{WHEN}\n{THEN}\n"


MISTAKES = {
    "shouted keyword": (scenario('GIVEN a secret "t"«', WHEN, THEN), "start it with Given"),
    "small keyword": (scenario('given a secret "t"«', WHEN, THEN), "start it with Given"),
    "misspelt keyword": (scenario('Givn a secret "t"«', WHEN, THEN), "would not run"),
    "small keyword later": (scenario(WHEN, "then the request is accepted«"), "in that case"),
    "small scenario": (f"Feature: F\nscenario: lost«\n{WHEN}\nScenario: S\n{WHEN}\n{THEN}", 'write "Scenario:"'),
    "step with no scenario": (f"Feature: F\n{WHEN}«\nScenario: S\n{WHEN}\n{THEN}", 'put a "Scenario:"'),
    "same name": (scenario(WHEN, THEN, "Scenario: S«", WHEN, THEN), "line 2 has the same name"),
    "same name in a rule": (scenario(WHEN, THEN, "Rule: R", "Scenario: S«", WHEN, THEN), "same name"),
    "no steps": ("Feature: F\nScenario: S«\n", "has no steps"),
    "no then": (f"Feature: F\nScenario: S«\n{WHEN}", "no Then step"),
    "no scenario": ("Feature: F«\n", "no scenario"),
    "empty": ("«", "the file is empty"),
    "and first": (scenario('And a secret "s"«', THEN), "first step must start with"),
    "no rows": (outline(WHEN, THEN, "Examples:«", "| a |"), "no rows"),
    "no examples": (f"Feature: F\nScenario Outline: S«\n{WHEN}\n{THEN}", "no examples"),
    "no column": (outline('When I create a secret "<nme>"«', THEN, "Examples:", "| name |", "| a |"), "<nme> is not"),
    "same row": (outline('When I create a secret "<n>"', THEN, "Examples:", "| n |", "| a |", "| a |«"), "repeats"),
    "tag on examples": (outline(WHEN, THEN, "@since:soon«", "Examples:", "| n |", "| a |"), "not a Kubernetes release"),
    "stray table": (scenario(WHEN, THEN + "«", "| a |"), "does not take a table"),
    "stray yaml": (scenario(WHEN + "«", '"""', "a: 1", '"""', THEN), "does not take YAML"),
    "no table": (scenario('Then quota "q" shows:«'), "needs a table"),
    "empty table": (scenario('Then quota "q" shows:', "| resource | used |«"), "has no rows"),
    "bad header": (scenario('Then quota "q" shows:', "| resource | usage |«", "| pods | 1 |"), "resource | used"),
    "bad cell": (scenario('Then quota "q" shows:', "| resource | used |", "# note", "| cpu | 1K |«"), '"1K" is not a'),
    "empty cell": (scenario('Then quota "q" shows:', "| resource | used |", "| cpu | |«"), "cell is empty"),
    "two rows": (scenario('Then quota "q" shows:', "|resource|used|", "|cpu|1|", "|cpu|2|«"), "has two rows"),
    "ragged table": (scenario('Then quota "q" shows:', "| resource | used |", "| cpu |«"), "more or fewer cells"),
    "bad amount": (scenario('Then quota "q" has used memory=1GB«'), '"1GB" is not a quantity'),
    "bad trait": (scenario('When I create a pod "p" with wings«', THEN), 'cannot have "wings"'),
    "empty text": (scenario(WHEN, 'Then the request is refused with ""«'), "anything would match"),
    "undefined": (scenario(WHEN, "Then the request is acepted«"), "Then the request is accepted"),
    "wrong keyword": (scenario("When the request is accepted«", THEN), "goes after Then"),
    "debugger": (scenario("Given trace«", THEN), "no such sentence"),
    "curly quotes": (scenario("When I create a secret \u201cs\u201d«", THEN), "LEFT DOUBLE QUOTATION MARK"),
    "colour codes": (scenario(WHEN, "\x1b[32m" + THEN + "«"), "control character"),
    "variable": (scenario('When I create a secret "${NAMESPACE}"«', THEN), "write ${namespace}"),
    "bad yaml": (scenario("When I create:", '"""', "kind: Pod", "a: b: c«", '"""', THEN), "bad YAML"),
    "no kind": (scenario("When I create:«", '"""', "apiVersion: v1", '"""', THEN), "has no kind"),
    "yaml quantity": (scenario('Then pod "p" has:', '"""', "limits:", "  cpu: 1K«", '"""'), '"1K" is not a'),
    "no file": (scenario('Given the objects in "absent.yaml"«', THEN), "cannot read absent.yaml"),
    "bad range": (tagged("@broken-in:1.33"), "not a range"),
    "unclear range": (tagged("@broken-in:<=1.32"), "use >= and <"),
    "spaced tag": (tagged("@broken-in: >=1.33"), "cannot hold a space"),
    "misspelt tag": (tagged("@broken_in:>=1.33"), "write it like @broken-in:"),
    "capital tag": (tagged("@Slow"), "write it like @slow"),
    "bad capability": (tagged("@needs:openshift"), "is no capability"),
    "two definitions": (scenario('Given a secret "twice"«', THEN), "two definitions"),
    "too large": ("«" + "#\n" * 1_000_001, "larger than"),
}
TWIN = """
from quotaspec.steps import given

@given('a secret "twice"')
def twice():
    pass
"""


@pytest.fixture(scope="module")
def linted(module_cli):
    module_cli.write("conftest.py", TWIN)
    for name, (text, _) in MISTAKES.items():
        module_cli.write(f"{name}.feature", text.replace("«", ""))
    module_cli.write("utf-16.feature", feature({"S": PASSING}).encode("utf-16"))
    module_cli.write("in file.feature", scenario('Given the objects in "bad.yaml"', THEN))
    module_cli.write("bad.yaml", "kind: Pod\nkind: Pod\n")
    return module_cli("lint", ".")


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake(linted, name):
    text, words = MISTAKES[name]
    line = text[: text.index("«")].count("\n") + 1
    findings = linted.output.replace("\n    ", " ").splitlines()
    assert any(each.startswith(f"{name}.feature:{line}: ") and words in each for each in findings), [
        each for each in findings if each.startswith(name)
    ]


def test_findings_in_other_encodings_and_files(linted):
    assert linted.status == 2
    assert "utf-16.feature:1: utf-16.feature is not UTF-8" in linted.output
    assert 'bad.yaml:2: "kind" is given twice' in linted.output


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_run_lists_the_findings_of_every_file_and_starts_no_cluster(cli, jobs):
    cli.env["QUOTASPEC_CACHE"] = str(cli.folder / "cache")
    cli.write("good.feature", feature({"S": PASSING}))
    for name in ("no then", "undefined"):
        cli.write(f"{name}.feature", MISTAKES[name][0].replace("«", ""))
    done = cli("run", ".", "--jobs", jobs)
    assert done.status == 2
    assert done.output.count("no then.feature:2:") == done.output.count("undefined.feature:4:") == 1
    assert not (cli.folder / "cache").exists()


def test_prose_that_starts_like_a_step_is_fine(cli):
    prose = "When a quota is full, people see this.\nAnd it is not rare.\n"
    cli.write("a.feature", f"Feature: F\n{prose}Scenario: S\n{prose.lower()}{WHEN}\n{THEN}\n")
    assert cli("lint", "a.feature").status == 0
