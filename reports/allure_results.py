"""Allure results: allure-pytest follows each test, and we fill in the Gherkin."""

import csv
import hashlib
import html
import io
import json
import re
import textwrap
import time
import uuid
from pathlib import Path
from typing import Any

import allure_commons
import attr
import pytest
from allure_commons.model2 import Attachment, Label, Link, Parameter, StatusDetails, TestStepResult
from allure_pytest.listener import AllureListener
from pytest_bdd.parser import Step

from quotaspec.fixtures.cases import Case, step_text
from quotaspec.kube.redaction import MASK
from quotaspec.model.results import STOPPED, Result
from quotaspec.reports.output import PREFIX, RESULTS
from quotaspec.reports.terminal import printable
from quotaspec.scenario.record import Record, StepRecord

_STATUSES = {"known-bug": "skipped", "fixed": "passed"}
_EXTENSIONS = {"text/plain": "txt", "text/csv": "csv", "text/yaml": "yaml"}
_MOST_EXCHANGES = 40  # a step


class _Listener(AllureListener):  # type: ignore[misc]
    """Leaves fixtures out: pytest-bdd makes one of every step."""

    pytest_fixture_setup = pytest_fixture_post_finalizer = None

    def _update_fixtures_children(self, item: pytest.Item) -> None:
        pass


class AllureResults:
    def __init__(self, config: pytest.Config, out: Path) -> None:
        self._folder = out / RESULTS
        self._fields: dict[str, Any] | None = None
        self._record = Record()
        plugins: list[object] = [self]
        if not config.pluginmanager.has_plugin("allure_listener"):  # it has one if --alluredir is given too
            plugins.append(_Listener(config))
            config.pluginmanager.register(plugins[-1], "allure_listener")
        for plugin in plugins:
            allure_commons.plugin_manager.register(plugin)
            config.add_cleanup(lambda plugin=plugin: allure_commons.plugin_manager.unregister(plugin))  # type: ignore[misc]

    def describe(self, case: Case, result: Result, record: Record | None, last: int, evidence: dict[str, str]) -> None:
        """Prepare the result of the scenario that has just ended. Its steps ran up to the one with index `last`."""
        self._record = record or Record()
        feature = case.scenario.feature
        status = _STATUSES.get(result.verdict, result.verdict)
        prose = [textwrap.dedent(text).strip() for text in (feature.description, case.scenario.description)]
        labels = {"epic": Path(case.file).parent.name or "features", "feature": feature.name or case.file}
        labels |= {"verdict": result.verdict, "cluster": result.environment, "file": f"{case.file}:{case.line}"}
        heading = {"known-bug": f"Known bug. {result.step}\n\n", "skipped": "", "fixed": ""}
        message = heading.get(result.verdict, f"{result.step}\n\n").lstrip() + result.message
        if result.verdict in STOPPED:
            evidence = {"Rerun": result.rerun, **evidence}
        self._fields = {
            "name": printable(case.title),
            "fullName": result.name,
            "titlePath": [],
            "testCaseId": _digest(result.name),
            "historyId": _digest(f"{result.name} {result.environment}"),
            "description": None,
            "descriptionHtml": "".join(
                f"<p>{html.escape(part)}</p>" for text in prose for part in text.split("\n\n") if part
            ),
            "status": status,
            "statusDetails": StatusDetails(message=printable(message)) if result.message else None,
            "labels": [Label(*pair) for pair in (*labels.items(), *(("tag", name) for name in case.tags.names))],
            "links": [Link("issue", url, name) for name, url in case.tags.bugs.items() if url],
            "parameters": [Parameter(*pair) for pair in (*case.row.items(), ("cluster", result.environment))],
            "steps": [self._step(step, at, last, result) for at, step in enumerate(case.scenario.steps)],
            "attachments": [self._attach(title, text) for title, text in evidence.items()],
        }
        self._record = Record()

    @allure_commons.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
    def report_result(self, result: Any) -> None:
        if self._fields:  # else this test is no scenario, or was interrupted
            for name, value in self._fields.items():
                setattr(result, name, value)
            self._fields = None
            stored = attr.asdict(result, filter=lambda _, value: bool(value))
            (self._folder / f"{PREFIX}{uuid.uuid4()}-result.json").write_text(json.dumps(stored))

    @allure_commons.hookimpl  # type: ignore[untyped-decorator]
    def report_attached_data(self, body: str | bytes, file_name: str) -> None:
        if file_name.startswith(PREFIX) and isinstance(body, str):
            (self._folder / file_name).write_text(body, encoding="utf-8")

    def _step(self, step: Step, at: int, last: int, result: Result) -> Any:
        shown = TestStepResult(name=self._record.redactor.text(step_text(step)), status="skipped")
        if step.datatable:
            table = io.StringIO()
            csv.writer(table).writerows(step.datatable.raw())
            shown.attachments.append(self._attach("Table", table.getvalue(), "text/csv"))
        if step.docstring:
            secret = re.search(r"\bsecrets?\b[^\"]*\"", step.name, re.I) or re.search(
                r"(?i)kind\W+secret\b", step.docstring
            )
            shown.attachments.append(
                self._attach("YAML", f"{MASK} It holds a Secret." if secret else step.docstring, "text/yaml")
            )
        if at <= last:
            record, following = self._record.steps[at], self._record.steps[at + 1 :]
            shown.start, shown.stop = (
                int(record.started * 1000),
                int((following[0].started if following else time.time()) * 1000),
            )
            stopped_here = result.step and step.line_number == result.step_line
            shown.status = {"known-bug": "failed"}.get(result.verdict, result.verdict) if stopped_here else "passed"
            shown.steps = [TestStepResult(name=note, status="passed") for note in record.notes]
            if record.exchanges:
                shown.attachments.append(self._attach("Requests and answers", _transcript(record, bool(result.step))))
        return shown

    def _attach(self, title: str, text: str, media_type: str = "text/plain") -> Any:
        name = f"{PREFIX}{uuid.uuid4()}-attachment.{_EXTENSIONS[media_type]}"
        body = printable(self._record.redactor.text(text.replace("\r\n", "\n")))
        allure_commons.plugin_manager.hook.report_attached_data(body=body, file_name=name)
        return Attachment(name=title, source=name, type=media_type)


def _transcript(record: StepRecord, spread_out: bool) -> str:
    """Bodies are spread over lines only in a scenario that someone will study, since that is slow."""
    indent = 1 if spread_out else None
    exchanges = record.exchanges
    left_out = len(exchanges) - _MOST_EXCHANGES
    parts = []
    for exchange in exchanges if left_out <= 0 else [*exchanges[:10], *exchanges[10 + left_out :]]:
        lines = [exchange["request"]]
        lines += [json.dumps(exchange["sent"], indent=indent, ensure_ascii=False)] * (exchange["sent"] is not None)
        lines += [f"-> {exchange['status']}", *(f"Warning: {warning}" for warning in exchange["warnings"])]
        parts.append("\n".join([*lines, json.dumps(exchange["answer"], indent=indent, ensure_ascii=False)]))
    if left_out > 0:
        parts.insert(10, f"({left_out} more are left out)")
    return "\n\n".join(parts)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


ALLURE = pytest.StashKey[AllureResults]()
