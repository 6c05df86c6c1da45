"""What a team's own steps tell Allure."""

import pytest
from stored import allure_results
from support.cli import feature

STEPS = """
import allure
from quotaspec.steps import given, then

pytest_plugins = ["quotaspec.fixtures.plugin"]

@given("we prepare")
def prepare():
    with allure.step("outer"):
        with allure.step("inner"):
            allure.attach("in the inner step", "note")
    allure.dynamic.label("owner", "platform")
    allure.dynamic.suite("billing")
    allure.dynamic.label("verdict", "known-bug")
    allure.dynamic.link("https://example.invalid/1", name="ticket")
    allure.dynamic.description("The team's words.")

@then("we check")
def check():
    allure.attach.file("picture.png", "picture", allure.attachment_type.PNG)
    with allure.step("compare"):
        assert False, "It differs."
"""
OTHER_TESTS = """
import allure

def test_other():
    with allure.step("theirs"):
        allure.attach("\\x1b[31mred\\r\\n", "log")
"""
PICTURE = b"\x89PNG\r\n\x1a\n\x00\xff"


def tree(parent, folder):
    files = {each["name"]: (folder / each["source"]).read_bytes() for each in parent.get("attachments", ())}
    return files | {f"{each['name']}: {each['status']}": tree(each, folder) for each in parent.get("steps", ())}


@pytest.mark.parametrize("arguments", [[], ["--alluredir=theirs", "--jobs=2"]], ids=["alone", "alluredir"])
def test_a_teams_steps_and_attachments_are_under_their_gherkin_step(cli, kubeconfig, arguments):
    cli.write("conftest.py", STEPS)
    cli.write("picture.png", PICTURE)
    cli.write("test_other.py", OTHER_TESTS)
    cli.write("a.feature", feature({"a": "Given we prepare\nThen we check"}).replace("\n", "\n  The <story>.\n", 1))
    done = cli(f"--kubeconfig={kubeconfig}", "--no-html", *arguments, module="pytest")
    assert (done.status, "1 failed, 1 passed" in done.output) == (1, True)
    ours = done.out / "allure-results"
    assert len(allure_results(ours)) == 1
    assert not any(b"[31m" in path.read_bytes() for path in ours.iterdir())
    for folder in [ours, cli.folder / "theirs"] if arguments else [ours]:
        results = {each["name"]: each for each in allure_results(folder)}
        steps = tree(results["a"], folder)
        assert steps["Given we prepare: passed"] == {"outer: passed": {"inner: passed": {"note": b"in the inner step"}}}
        assert steps["Then we check: failed"] == {"picture": PICTURE, "compare: failed": {}}
        labels = [(each["name"], each["value"]) for each in results["a"]["labels"]]
        assert {("owner", "platform"), ("suite", "billing"), ("verdict", "failed")} <= set(labels)
        assert ("verdict", "known-bug") not in labels
        assert [each["name"] for each in results["a"]["links"]] == ["ticket"]
        assert results["a"]["descriptionHtml"] == "<p>The &lt;story&gt;.</p><p>The team&#x27;s words.</p>"
    if arguments:
        assert tree(results["test_other"], folder) == {"theirs: passed": {"log": b"\x1b[31mred\r\n"}}
