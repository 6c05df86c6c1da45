"""quotaspec report: render one run's results, or merge several."""

import argparse
from pathlib import Path

from quotaspec.inputs.options import DEFAULT_OUT
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Exit
from quotaspec.reports import terminal
from quotaspec.reports.output import Output
from quotaspec.reports.storage import SUMMARY, load_summary


def report(options: argparse.Namespace) -> int:
    folders = list(dict.fromkeys(folder.resolve() for folder in options.folders))
    out = Path(options.out or (folders[0] if len(folders) == 1 else DEFAULT_OUT)).resolve()
    if out in folders and len(folders) > 1:
        raise BadInput(f"{out} is one of the folders to merge: give another as --out")
    runs = {folder: load_summary(folder) for folder in folders}
    if out in folders:
        output = Output(out, SUMMARY)
    else:
        output = Output(out)
        output.begin([])
    merged = output.merge(runs)
    with_html = not options.no_html and bool(merged.scenarios)
    terminal.show([merged.tally(), *merged.problems, *output.finish(merged, with_html=with_html)])
    return Exit.WELL if merged.scenarios and output.rendered == with_html else Exit.WRONG
