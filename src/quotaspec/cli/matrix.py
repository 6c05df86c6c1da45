"""quotaspec matrix: the same scenarios on several releases."""

import argparse

from quotaspec.cli.series import Series
from quotaspec.model.results import Exit
from quotaspec.model.text import printable


def matrix(options: argparse.Namespace) -> int:
    options.jobs = options.jobs or 4  # on old releases many known bugs wait out the timeout, and workers overlap that
    series = Series(options)

    from quotaspec.reports import pages, terminal
    from quotaspec.reports.matrix import LEGEND, Matrix
    from quotaspec.reports.output import Output

    releases = series.releases()
    output = Output(series.out)
    output.begin([])
    runs = series.run_each(releases)
    merged = output.merge({series.folder(release): run for release, run in runs.items()})
    table = Matrix({run.scenarios[0].kubernetes if run.scenarios else release: run for release, run in runs.items()})
    unwell = [row for row in table.steady if row.mark(next(iter(row.results))) not in ("ok", "-")]
    for name in ("matrix.html", "matrix.md"):
        output.put(
            name, pages.render(name, matrix=table, unwell=unwell, legend=LEGEND, explanation=terminal.explanation)
        )
    lines = [table.text()]
    for result in merged.wrong:
        lines += [
            "",
            f"{result.verdict.upper()} on {result.kubernetes}: {result.scenario}",
            terminal.explanation(result),
        ]
    print(printable("\n".join([*lines, "", merged.tally(), f"Matrix: {series.out / 'matrix.html'}"])), flush=True)
    print("\n".join(output.finish(merged, with_html=bool(merged.scenarios) and not options.no_html)))
    if not merged.wrong and not all(run.scenarios for run in runs.values()):
        return Exit.NO_CLUSTER
    return merged.exit_status(options.fail_on or ())
