"""Making and reading --out folders."""

import base64
import gzip
import json
import re
from xml.etree import ElementTree

from quotaspec.model.results import Provider, Result, Summary, Verdict
from quotaspec.reports.output import Output


def result(scenario, verdict, name="prod", kubernetes="1.34.3", fault=None, file="a.feature"):
    place = {"file": file, "line": 1, "scenario": scenario, "tags": [], "step": "", "step_line": 1, "phase": "then"}
    where = {"name": name, "cluster": Provider.EXISTING, "kubernetes": kubernetes, "fault": fault}
    return Result(**place, **where, verdict=Verdict(verdict), message=f"It {verdict}.", seconds=0, rerun="")


def store(folder, run_id, *results, with_html=False):
    """As a run does. Returns its closing lines."""
    run, output = Summary(list(results), runs=[run_id]), Output(folder)
    output.begin(run.runs)
    output.write(run)
    return output.finish(run, with_html=with_html)


def nights(folder):
    return [json.loads(line) for line in (folder / "history.jsonl").read_text().splitlines()]


def allure_results(folder):
    return [json.loads(path.read_bytes()) for path in folder.glob("*-result.json")]


def page_files(folder):
    """The files that index.html carries within it."""
    packed = re.search(r'<script id="packed"[^>]*>([^<]*)', (folder / "index.html").read_text())[1]
    files = json.loads(gzip.decompress(base64.b64decode(packed)))
    return {name: text.encode("latin-1") for name, text in files.items()}


def shown(folder):
    """The results of index.html, as Allure has understood them."""
    return [json.loads(data) for name, data in page_files(folder).items() if name.startswith("data/test-results/")]


def green_files(folder):
    """Those that are there, and from which a reader would conclude that all is well."""
    is_red = {
        "summary.json": lambda path: json.loads(path.read_text())["problems"],
        "summary.md": lambda path: "problem" in path.read_text().splitlines()[0],
        "summary.html": lambda path: '<h1 class="failed">' in path.read_text(),
        "junit.xml": lambda path: ElementTree.parse(path).getroot().get("errors") != "0",
        "index.html": lambda path: any(each["status"] == "failed" for each in shown(folder)),
        "allure-results": lambda path: {each["status"] for each in allure_results(path)} != {"passed"},
    }
    return [name for name, check in is_red.items() if (folder / name).exists() and not check(folder / name)]
