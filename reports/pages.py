"""The pages that are made from templates."""

import base64
import functools
import hashlib
import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from quotaspec.model.text import printable
from quotaspec.reports import terminal
from quotaspec.reports.overview import Overview

_HERE = Path(__file__).parent
_MOST_EXPLAINED = 50  # in one list


def render(template: str, **values: object) -> str:
    return printable(_templates().get_template(f"{template}.jinja").render(values))


def summaries(page: Overview) -> dict[str, str]:
    """The page as HTML and as Markdown, by extension."""
    script = (_HERE / "search.js").read_text()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values = {"page": page, "most_explained": _MOST_EXPLAINED}
    values |= {"explanation": terminal.explanation, "cause": terminal.cause, "skips": terminal.skips}
    values |= {"script": Markup(script), "script_hash": f"sha256-{digest}"}
    return {extension: render(f"summary.{extension}", **values) for extension in ("html", "md")}


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=markdown_text, block=_markdown_block)
    return environment


def markdown_text(text: str) -> str:
    """One line in which nothing is markup, a link or a mention."""
    line = re.sub(r"[&<>@]|(?<=\w):(?=//)|(?<=www)\.", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
    return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", line)


def _markdown_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
