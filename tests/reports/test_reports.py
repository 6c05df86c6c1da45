"""The report and the matrix page in a real browser."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from stored import nights
from support.cli import FAILING, PASSING, Cli

MARKUP = "<img src=https://example.invalid/x onerror=document.title='owned'> [a](https://example.invalid) `|` ]]>"
STEPS = 'from quotaspec.steps import then\n@then("any table holds:")\ndef _(datatable):\n    pass\n'
FEATURE = f"""@bug:k8s-24352
Feature: Feature {MARKUP}
  Description {MARKUP}

  Scenario: Usage {MARKUP}
    Given a quota "q" of pods=5
    And a replica set "w" of 1 pod with no resources
    Then quota "q" shows:
      | resource | used |
      | pods     | 3    |
    And any table holds:
      | <b>x</b> |

  Scenario: Steady
{PASSING}
  @broken-in:>=1.17
  Scenario: Known
{FAILING}
  @needs:cluster-quota
  Scenario: Elsewhere
{PASSING}"""


@pytest.fixture(scope="module")
def second_night(module_cli, kubeconfig):
    arguments = ["run", "a.feature", "--kubeconfig", kubeconfig, "--timeout", "1"]
    module_cli.write("conftest.py", STEPS)
    module_cli.write("a.feature", FEATURE.replace("| 3 ", "| 1 "))
    assert module_cli(*arguments, "--no-html").status == 0
    module_cli.write("a.feature", FEATURE)
    return module_cli(*arguments)


def test_a_reader_finds_a_failures_cause(page, second_night):
    page.goto((second_night.out / "index.html").as_uri())
    expect(page.get_by_text("quotaspec on local 1.34.3: 1 known bug(s)")).to_be_visible()
    for text in ("Known bugs", "33.33%"):  # of one that passed, one that failed and the known bug
        expect(page.get_by_text(text, exact=True)).to_be_visible()
    expect(page.get_by_text(f"Feature {MARKUP}", exact=True).first).to_be_visible()
    page.get_by_text("Categories").first.click()
    for category in ("Regression, newly failing", "Known bug", "Missing capability"):
        expect(page.get_by_text(category, exact=True)).to_be_visible()
    page.get_by_text(f"Usage {MARKUP}").first.click()
    expect(page.get_by_text("pods      3         1").first).to_be_visible()
    expect(page.frame_locator("iframe").get_by_text(f"Description {MARKUP}")).to_be_visible()
    expect(page.get_by_role("link", name="k8s-24352")).to_have_attribute(
        "href", "https://github.com/kubernetes/kubernetes/issues/24352"
    )
    page.get_by_text("And any table holds:").click()
    for title, text in {
        "Table": "<b>x</b>",
        "Requests and answers": "GET /api/v1/namespaces/qs-",
        "Rerun": "quotaspec run a.feature:5",
        "Policies": "ResourceQuota: q",
        "Events": "SuccessfulCreate",
    }.items():
        page.get_by_text(title, exact=True).last.click()
        expect(page.get_by_text(text).last).to_be_visible()
    page.get_by_text("Usage over time", exact=True).click()
    page.wait_for_function("[...document.images].some(each => each.naturalWidth == 720)")
    assert page.get_by_test_id("test-result-step").filter(has_text="Then quota", visible=True).count() == 1
    assert page.locator("img[src*='example.invalid'], a[href*='example.invalid']").count() == 0


def test_the_matrix_page_leads_to_a_cause_and_the_report_keeps_releases_apart(page, cli):
    cli.write("conftest.py", STEPS)
    cli.write("a.feature", FEATURE)
    done = cli("matrix", "a.feature", "--kubernetes", "1.20.3,1.34.3", "--timeout", "2", "--jobs", "1")
    assert done.status == 1
    page.goto((done.out / "matrix.html").as_uri())
    assert page.locator("img, a[href*='example.invalid']").count() == 0
    page.get_by_role("row").filter(has_text=f"Usage {MARKUP}").get_by_role("link").last.click()
    expect(page.get_by_text("pods      3         1").first).to_be_visible()
    page.goto((done.out / "index.html").as_uri())
    for release in ("1.20.3", "1.34.3"):
        expect(page.get_by_text(f"local {release}").first).to_be_visible()


def test_text_stays_text_in_xml_and_markdown(second_night):
    names = [case.get("name") for case in ElementTree.parse(second_night.out / "junit.xml").iter("testcase")]
    assert f"Usage {MARKUP}" in names
    prose = "".join((second_night.out / "summary.md").read_text().split("```")[::2])
    assert "onerror" in prose
    assert not any(markup in prose for markup in ("<img", "[a](", "https://example"))


def test_the_picture_of_usage_has_the_steps_the_limit_and_the_last_reading(second_night):
    pictures = [ElementTree.parse(path) for path in (second_night.out / "allure-results").glob("*.svg")]
    [texts] = [[each.text for each in picture.iterfind("{*}text")] for picture in pictures]
    assert [text for text in texts if " in " in text] == ['pods in "q"']
    assert {"limit: 5", "last: 1"} <= set(texts)
    assert texts[-1].startswith('3. Then quota "q" shows:')


def test_a_failure_shows_its_steps_and_the_request_that_it_judged(second_night):
    steps = (
        'Given a quota "q" of pods=5\n    And a replica set "w" of 1 pod with no resources\n    Then quota "q" shows:'
    )
    assert f"The steps so far:\n    {steps}\n\n  The request:\n    GET /api/v1/namespaces/qs-" in second_night.output
    request, body = second_night.results["Known"]["request"].splitlines()
    assert (request.startswith("POST "), request.endswith("/pods got 201"), '"name": "p"' in body) == (True, True, True)


def test_history_names_what_is_newly_failing_and_a_second_render_adds_no_night(second_night, tmp_path):
    assert (len(nights(second_night.out)), second_night.output.count("Newly failing: a.feature: Usage")) == (2, 1)
    shutil.copytree(second_night.out, tmp_path / "copy")
    again = Cli(tmp_path)("report", "copy", "--no-html")
    assert (again.status, len(nights(tmp_path / "copy")), "Newly failing" in again.output) == (0, 2, True)


def test_results_have_clean_parameters_and_no_fixtures(cli, kubeconfig):
    done = cli("run", "features/behaviour/services.feature", "--kubeconfig", kubeconfig, "--no-html")
    results = [json.loads(path.read_text()) for path in (done.out / "allure-results").glob("*.json")]
    assert len(results) == len(done.results)
    row = next(result for result in results if result["name"].startswith("A second NodePort"))
    assert [tuple(each.values()) for each in row["parameters"]] == [
        ("type", "NodePort"),
        ("key", "services.nodeports"),
        ("cluster", "local 1.34.3"),
    ]


def test_results_and_exit_status_survive_a_renderer_that_fails(cli, kubeconfig):
    cli.env["NODE_OPTIONS"] = "--no-such-option"
    cli.write("a.feature", FEATURE.split("Scenario: Usage")[0] + "Scenario: a" + PASSING)
    done = cli("run", "a.feature", "--kubeconfig", kubeconfig)
    cli.env.pop("NODE_OPTIONS")
    assert (done.status, done.verdicts, "quotaspec report reports/out" in done.output) == (0, {"a": "passed"}, True)
    assert cli("report", "reports/out").status == 0
    assert (done.out / "index.html").exists()
