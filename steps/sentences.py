"""Defining a sentence. Its arguments are read by their annotations, in the same way for lint and for a run."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from pytest_bdd import parsers, step

from quotaspec.model.errors import Slip

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Reader:
    """Annotates an argument: how to turn its text, table or doc string into a value, raising BadInput if need be."""

    read: Callable[[Any], Any] = str
    pattern: str = r'[^"]+'
    is_path: bool = False  # relative to the feature file; lint checks that it is there


class Sentence(parsers.re):
    """A template such as 'quota "{name}" shows:'. "(s)" stands for an optional s, and "a(n)" for a or an."""

    def __init__(self, template: str, function: Callable[..., Any]) -> None:
        self.template = template
        self.function = function
        self.readers = {name: _reader(hint) for name, hint in get_type_hints(function, include_extras=True).items()}
        parts = re.split(r"\{(\w+)\}", template)
        literals = [re.sub(r"\\\((s|n)\\\)", r"\1?", re.escape(part)).replace(r"\ ", r"\s+") for part in parts[::2]]
        fields = [f"(?P<{name}>{self.readers.get(name, Reader()).pattern})" for name in parts[1::2]]
        super().__init__("".join(literal + field for literal, field in zip(literals, [*fields, ""], strict=True)))

    def read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        raw = {*self.regex.groupindex, "datatable", "docstring"}.intersection(self.readers)
        return {name: self.readers[name].read(value) if name in raw else value for name, value in arguments.items()}


def _reader(hint: Any) -> Reader:
    if hint is int:
        return Reader(int, r"[0-9]{1,9}")
    readers = [extra for extra in getattr(hint, "__metadata__", ()) if isinstance(extra, Reader)]
    return readers[0] if readers else Reader(lambda value: value)


def _define(**templates: str) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for phase, template in templates.items():
            sentence = Sentence(template, function)
            step(sentence, phase, stacklevel=2)(_reading(sentence))  # type: ignore[arg-type]
        return function

    return decorate


def _reading(sentence: Sentence) -> Callable[..., Any]:
    def call(**arguments: Any) -> Any:
        returned = sentence.function(**sentence.read(arguments))
        if returned is False:
            raise Slip(f"{sentence.function.__name__} returned False, which checks nothing: use assert")
        return returned

    def call_and_clean_up(**arguments: Any) -> Iterator[Any]:
        yield from sentence.function(**sentence.read(arguments))

    # pytest runs a step up to its yield only if it sees a generator function.
    wrapper = functools.wraps(sentence.function)(
        call_and_clean_up if inspect.isgeneratorfunction(sentence.function) else call
    )
    wrapper.__signature__ = inspect.signature(sentence.function)  # type: ignore[attr-defined]  # asked for at each step
    return wrapper


def given(template: str) -> Callable[[F], F]:
    """Set-up, which must succeed."""
    return _define(given=template)


def when(template: str) -> Callable[[F], F]:
    """An action. It can also be written after Given, where it must succeed."""
    return _define(given=template, when=template)


def then(template: str) -> Callable[[F], F]:
    """A check. It fails by raising Mismatch, or by an assert."""
    return _define(then=template)


def creation(thing: str) -> Callable[[F], F]:
    """Both "Given THING" and "When I create THING"."""
    return _define(given=thing, when=f"I create {thing}")
