"""The pages that are made from templates: summary.md and matrix.html."""

import re
from pathlib import Path

from quotaspec.model.text import printable


def render(template: str, **values: object) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=markdown_text, block=_markdown_block)
    return printable(environment.get_template(f"{template}.jinja").render(values))


def markdown_text(text: str) -> str:
    """One line in which nothing is markup, a link or a mention."""
    line = re.sub(r"[&<>@]|(?<=\w):(?=//)|(?<=www)\.", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
    return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", line)


def _markdown_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
