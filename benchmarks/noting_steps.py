"""The step with which mutants.py sees what a cluster really holds between a scenario's writes."""

import json
from pathlib import Path

from quotaspec.model.errors import Broken
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import KindName
from quotaspec.steps.sentences import then


@then('{kind} called "{name}" is noted in "{file}"')
def note_object(project: Project, kind: KindName, name: str, file: str) -> None:
    try:
        items = [project.get(kind, name)]
    except Broken as error:
        if "404" not in str(error):
            raise
        items = []
    Path(file).write_text(json.dumps(items).replace(project.namespace, "${namespace}"))


@then('all {kind} are noted in "{file}"')
def note_objects(project: Project, kind: KindName, file: str) -> None:
    Path(file).write_text(json.dumps(project.find(kind)))
