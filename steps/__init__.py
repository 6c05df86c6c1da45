"""The sentences. A team's own steps import what they need from here."""

from quotaspec.model.answer import Answer
from quotaspec.model.errors import BadInput, Broken, Interference, Mismatch, Missing
from quotaspec.model.fields import Json
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Amounts, Quantity, Text
from quotaspec.steps.sentences import Reader, given, then, when

__all__ = [
    "Amounts",
    "Answer",
    "BadInput",
    "Broken",
    "Interference",
    "Json",
    "Mismatch",
    "Missing",
    "Project",
    "Quantity",
    "Reader",
    "Text",
    "given",
    "then",
    "when",
]
