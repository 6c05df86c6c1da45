"""quotaspec report: render one run's results, or merge several."""

import argparse
from pathlib import Path

from quotaspec.inputs.options import DEFAULT_OUT
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Summary
from quotaspec.reports.output import Output
from quotaspec.reports.terminal import printable


def report(options: argparse.Namespace) -> int:
    folders = list(dict.fromkeys(folder.resolve() for folder in options.folders))
    out = Path(options.out or (folders[0] if len(folders) == 1 else DEFAULT_OUT)).resolve()
    if out in folders and len(folders) > 1:
        raise BadInput(f"{out} is one of the folders to merge: give another as --out")
    runs = {folder: Summary.load(folder) for folder in folders}
    output = Output(out, "summary.json") if out in folders else Output(out).cleared()
    merged = merge(output, runs)
    with_html = not options.no_html and bool(merged.scenarios)
    print(printable("\n".join([merged.tally(), *merged.problems, *output.finish(merged, with_html=with_html)])))
    return 0 if merged.scenarios and output.rendered == with_html else 1


def merge(output: Output, runs: dict[Path, Summary]) -> Summary:
    merged = Summary()
    for folder, run in runs.items():
        if run.runs and set(run.runs) <= set(merged.runs):  # a copy of one that is in already
            continue
        merged.add(run)
        if folder != output.folder:
            output.adopt(folder)
    output.write(merged)
    return merged
