"""Each guide's commands print what it shows. Those of fit, audit and explore are run beside those commands' tests."""

import re
import shutil

from support.cli import CHECKOUT
from support.manual import prints, shown_in

PAGES = [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]


def statuses(cli, commands):
    done = [cli(*arguments) for arguments, _ in commands]
    assert [arguments for each, (arguments, shown) in zip(done, commands, strict=True) if not prints(each.output, shown)] == []  # fmt: skip
    return [each.status for each in done]


def test_what_is_shown_must_all_be_there_and_in_order():
    outputs = ("a\nx\nb in 3 s\n", "b in 3 s\na\n", "a\nbb in 3 s\n", "a\nb in 3 s\nmore\n")
    assert [prints(output, "a\n...\nb in 1 s\n") for output in outputs] == [True, False, False, False]


def test_run_the_suite(cli):
    assert statuses(cli, shown_in("running.md")) == [0, 0]


def test_turn_a_report_into_a_scenario(cli):
    commands = shown_in("writing.md")
    assert statuses(cli, commands[:2]) == [0, 0]
    cli.write("my-bug.feature", re.search(r"```gherkin\n(.*?)```", (CHECKOUT / "docs/writing.md").read_text(), re.S)[1])
    assert statuses(cli, commands[2:]) == [1, 0]


def test_test_your_tiers_and_set_up_the_night(cli, own_keeper):
    shutil.copytree(CHECKOUT / "examples/team", cli.folder, dirs_exist_ok=True)
    cli.env["PROD_KUBECONFIG"] = shutil.copy(own_keeper.handle().kubeconfig, cli.folder / "prod")
    assert statuses(cli, shown_in("tiers.md") + shown_in("nightly.md")) == [0, 3]
    example = "".join(path.read_text() for path in cli.folder.glob("*/*.feature"))
    example += (cli.folder / "team_steps.py").read_text()
    quoted = re.findall(r"^ *(?:Given|When|Then|@given|hard =) ?.*", (CHECKOUT / "docs/tiers.md").read_text(), re.M)
    assert [line for line in quoted if line.strip() not in example] == []


def test_see_what_an_upgrade_does(cli):
    assert statuses(cli, shown_in("releases.md")) == [0]


def test_the_settings_that_it_shows_are_valid(cli):
    (cli.folder / "features").mkdir()
    for page in ("nightly.md", "audit.md"):
        cli.write("pyproject.toml", "".join(re.findall(r"```toml\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.S)))  # fmt: skip
        assert cli("run", "--list", "features/behaviour/services.feature").status == 0


def test_each_link_leads_somewhere():
    def leads(page, link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not (target.exists() and anchor):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
        return anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]

    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text())]
    assert [f"{page.name}: {link}" for page, link in links if not leads(page, link)] == []
