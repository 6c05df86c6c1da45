"""Rendering Allure results as one page that makes no network request."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from packaging.version import Version

from quotaspec.clusters import packages
from quotaspec.model.errors import Broken
from quotaspec.model.results import Summary, Verdict
from quotaspec.reports import allure_input, allure_page
from quotaspec.reports.history import History
from quotaspec.reports.news import News

ALLURE = "3.18.0"
_OLDEST_NODE = Version("20.19")


def render(results: Path, run: Summary, history: History, news: News) -> str:
    node = _node()
    environment = {**os.environ, "PATH": f"{node.parent}{os.pathsep}{os.environ.get('PATH', '')}"}

    def install(folder: Path) -> None:
        options = ["--ignore-scripts", "--no-audit", "--no-fund", f"--prefix={folder}"]
        _call(["npm", "install", *options, f"allure@{ALLURE}"], folder, environment)

    allure = packages.once(f"allure-{ALLURE}", install) / "node_modules/allure/cli.js"
    with tempfile.TemporaryDirectory() as scratch_name:
        scratch = Path(scratch_name)
        shutil.copy(Path(__file__).with_name("allurerc.mjs"), scratch)
        allure_input.stage(results, scratch, run, history, news)
        environment["QUOTASPEC_ENVIRONMENTS"] = json.dumps(list(run.by_environment()))
        environment["QUOTASPEC_TITLE"] = _title(run)
        _call([str(node), str(allure), "generate", "results"], scratch, environment)
        page = (scratch / "report/index.html").read_text(encoding="utf-8")
    return allure_page.finish(page, run)


def _title(run: Summary) -> str:
    """Among hundreds of passes, a few other results are easily missed."""
    names = [*run.by_environment(), *run.down]
    counts = {"problem(s)": len(run.problems), "known bug(s)": len(run.having(Verdict.KNOWN_BUG))}
    remarks = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    return f"quotaspec on {names[0] if len(names) == 1 else f'{len(names)} clusters'}{remarks and f': {remarks}'}"


def _node() -> Path:
    found = shutil.which("node")
    if found and shutil.which("npm"):
        version = re.match(r"v([\d.]+)", subprocess.run([found, "--version"], capture_output=True, text=True).stdout)
        if version and Version(version[1]) >= _OLDEST_NODE:
            return Path(found)
    return packages.install("node", ["nodejs=22"]) / "node"


def _call(command: list[str], folder: Path, environment: dict[str, str]) -> None:
    try:
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900, check=True)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        raise Broken(
            f"{Path(command[0]).name} failed: {str(error.stderr or error.stdout or error).strip()[-800:]}"
        ) from None
