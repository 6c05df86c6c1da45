"""Saying which workload lacks pods, and why, when a count is not as expected."""

import contextlib
from collections.abc import Iterator

from quotaspec.model.errors import Mismatch
from quotaspec.scenario.project import Project

_MOST_NAMED = 5


@contextlib.contextmanager
def naming_shortfalls(project: Project) -> Iterator[None]:
    try:
        yield
    except Mismatch as error:
        lines = [f"{each}: {each.refusal() or 'it has not said why'}" for each in project.shortfalls()[:_MOST_NAMED]]
        if lines:
            error.args = ("\n".join([*lines, "", str(error)]),)
        raise
