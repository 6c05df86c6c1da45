"""quotaspec new: a feature file that runs as it is."""

import argparse
import shlex
from pathlib import Path

import jinja2

from quotaspec.model.errors import BadInput


def new(options: argparse.Namespace) -> int:
    path = Path(options.name.removesuffix(".feature") + ".feature")
    title = " ".join(path.name.removesuffix(".feature").replace("-", " ").replace("_", " ").split())
    if not title or path.name.startswith("."):
        raise BadInput("give the feature a name, such as pod-limit")
    template = jinja2.Template(Path(__file__).with_name("new.feature.jinja").read_text(), keep_trailing_newline=True)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(template.render(title=title[0].upper() + title[1:]))
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    print(f"Wrote {path}. Run it with: quotaspec run {shlex.quote(str(path))}")
    return 0
