"""History, merging, and what earlier releases stored."""

import dataclasses
import json
import shutil

import pytest
from stored import allure_results, nights, page_files, result, shown, store
from support.cli import CHECKOUT

from quotaspec.cli.main import parser
from quotaspec.cli.report import report
from quotaspec.model.errors import BadInput
from quotaspec.reports.storage import load_summary

DATA = CHECKOUT / "tests/data"


@pytest.fixture
def merge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def merge(*arguments):
        assert report(parser().parse_args(["report", *arguments, "--out", "all"])) == 0
        return load_summary(tmp_path / "all")

    return merge


def verdicts(night):
    return {
        (cluster["name"], key.removeprefix("a.feature: ")): past["verdict"]
        for cluster in night["quotaspec"]["clusters"]
        for key, past in cluster["scenarios"].items()
    }


def category(each):
    return each["categories"][0]["name"]


def test_history_follows_a_clusters_name_through_an_upgrade_a_fault_and_a_moved_file(tmp_path):
    last_night = {"upgraded": "passed", "faulty": "passed", "still": "failed", "was broken": "broken"}
    store(
        tmp_path,
        "1",
        *(result(scenario, verdict, kubernetes="1.33.4") for scenario, verdict in last_night.items()),
        result("moved", "passed", kubernetes="1.33.4", file="features/bugs/x.feature"),
        result("elsewhere", "passed", name="staging"),
    )
    with (tmp_path / "history.jsonl").open("a") as history:
        history.write("\n  \n")
    closing = store(
        tmp_path,
        "2",
        *(result(scenario, "failed") for scenario in ("upgraded", "still", "was broken", "elsewhere")),
        result("faulty", "failed", fault="events-lost"),
        result("moved", "failed", file="features/behaviour/x.feature"),
        with_html=True,
    )
    newly = [
        "a.feature: upgraded (prod 1.34.3)",
        "a.feature: faulty (prod 1.34.3 events-lost)",
        "features/behaviour/x.feature: moved (prod 1.34.3)",
    ]
    assert sorted(closing[:-1]) == sorted(f"Newly failing: {each}" for each in newly)
    assert (tmp_path / "summary.md").read_text().count("- **Newly failing**: ") == len(newly)
    assert {
        each["name"]: (category(each), [past["status"] for past in each["history"]]) for each in shown(tmp_path)
    } == {
        **{name: ("Regression, newly failing", ["passed"]) for name in ("upgraded", "faulty", "moved")},
        "still": ("Regression", ["failed"]),
        "was broken": ("Regression", ["broken"]),
        "elsewhere": ("Regression", []),
    }


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        ("passed", "broken", "Newly failing"),
        ("known-bug", "failed", "Newly failing"),
        ("failed accepted", "failed", "Newly failing"),
        ("passed", "failed accepted", None),
        ("passed", "known-bug", "Known bug appears"),
        ("not-shown", "known-bug", None),
        ("known-bug", "not-shown", None),
        ("failed", "skipped", "Newly skipped"),
        ("passed", "skipped accepted", None),
        ("skipped", "skipped", None),
        ("failed accepted", "passed", "Mended"),
        ("known-bug", "fixed", "Mended"),
        ("skipped", "passed", None),
    ],
)
def test_what_counts_as_a_change(tmp_path, before, now, change):
    for night, words in enumerate((before, now)):
        verdict, _, accepted = words.partition(" ")
        closing = store(tmp_path, str(night), dataclasses.replace(result("a", verdict), accepted=accepted))
    assert closing[:-1] == ([f"{change}: a.feature: a (prod 1.34.3)"] if change else [])


def test_merging_some_shards_again_keeps_the_others_in_the_history(tmp_path, merge):
    for folder, scenario, verdict in (("1", "a", "passed"), ("2", "b", "failed"), ("3", "c", "failed")):
        store(tmp_path / folder, folder, result(scenario, verdict))
    merge("1", "2", "3", "--no-html")
    store(tmp_path / "2", "2 again", result("b", "passed"))
    merge("1", "2", "--no-html")
    merge("1", "--no-html")
    assert list(map(verdicts, nights(tmp_path / "all"))) == [
        {("prod", "a"): "passed", ("prod", "b"): "passed", ("prod", "c"): "failed"}
    ]


def test_a_run_that_several_folders_hold_is_merged_once_and_whole(tmp_path, merge):
    store(tmp_path / "early", "1", result("a", "passed"))
    store(tmp_path / "1", "1", result("a", "passed"), result("b", "failed"))
    store(tmp_path / "2", "2", result("c", "passed"))
    assert merge("early", "1", "2", "--no-html").tally() == "1 failed, 2 passed"
    shutil.copytree(tmp_path / "all", tmp_path / "both")
    assert merge("1", "both", "--no-html").tally() == "1 failed, 2 passed"


@pytest.mark.parametrize("arguments", [["1", "2", "--out", "1"], ["absent"]])
def test_a_merge_that_cannot_be_is_refused(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    for folder in "12":
        store(tmp_path / folder, folder, result(folder, "passed"))
    with pytest.raises(BadInput):
        report(parser().parse_args(["report", *arguments]))
    assert load_summary(tmp_path / "1").runs == ["1"]


def test_two_clusters_that_format_1_could_not_tell_apart_stay_apart(tmp_path, merge):
    for folder, verdict in (("bad", "failed"), ("good", "passed")):
        for path in shutil.copytree(DATA / "format-1", tmp_path / folder).rglob("*.json"):
            text = path.read_text().replace('"local', '"existing').replace("8e1941ce", folder)
            path.write_text(text.replace('"failed"', f'"{verdict}"'))
            path.rename(path.with_name(path.name.replace("quotaspec-", f"quotaspec-{folder}")))
    merge("bad", "good")
    changes = [each for each in shown(tmp_path / "all") if each["name"] == "Changes"]
    assert sorted((each["status"], each["environment"], bool(each["steps"]), each["retries"]) for each in changes) == [
        ("failed", "existing 1.34.3", True, []),
        ("passed", "existing (2) 1.34.3", True, []),
    ]
    assert len({each["historyId"] for each in allure_results(tmp_path / "all/allure-results")}) == 6
    merge("good", "--no-html")
    [night] = map(verdicts, nights(tmp_path / "all"))
    assert (night["existing", "Changes"], night["existing (2)", "Changes"]) == ("failed", "passed")


def test_an_existing_cluster_keeps_the_history_from_before_it_had_a_name(tmp_path):
    first_night = (DATA / "format-1/history.jsonl").read_text().splitlines()[0]
    (tmp_path / "history.jsonl").write_text(first_night.replace('"local', '"existing') + "\n")
    assert store(tmp_path, "2", result("Changes", "failed"))[0] == "Newly failing: a.feature: Changes (prod 1.34.3)"


@pytest.mark.parametrize("stored", sorted(DATA.glob("format-*")), ids=lambda path: path.name)
def test_stored_results_open_whole(cli, stored):
    out = shutil.copytree(stored, cli.folder / "old")
    done = cli("report", "old")
    assert (done.status, "Newly failing: a.feature: Changes" in done.output) == (0, True)
    before, after = (json.loads((folder / "summary.json").read_text()) for folder in (stored, out))
    assert (after["problems"], after["runs"]) == (before["problems"], before["runs"])
    assert all(old.items() <= new.items() for old, new in zip(before["scenarios"], after["scenarios"], strict=True))
    assert nights(out) == nights(stored)
    page = {each["name"]: each for each in shown(out)}
    for scenario in before["scenarios"]:
        each = page[scenario["scenario"]]
        assert scenario["message"] in each["error"].get("message", "")
        assert (len(each["history"]), bool(each["steps"])) == (1, True)
    assert (category(page["Changes"]), page["Changes"]["history"][0]["status"]) == (
        "Regression, newly failing",
        "passed",
    )
    assert {path.read_bytes() for path in stored.glob("allure-results/*-attachment.*")} <= set(page_files(out).values())
