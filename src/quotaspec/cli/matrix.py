"""quotaspec matrix: the same scenarios on several releases."""

import argparse

from quotaspec.cli.report import merge
from quotaspec.cli.series import Series


def matrix(options: argparse.Namespace) -> int:
    options.jobs = options.jobs or 4  # on old releases many known bugs wait out the timeout, and workers overlap that
    series = Series(options)

    from quotaspec.reports import pages, terminal
    from quotaspec.reports.matrix import LEGEND, Matrix
    from quotaspec.reports.output import Output

    releases = series.releases()
    output = Output(series.out).cleared()
    runs = series.run_each(releases)
    merged = merge(output, {series.folder(release): run for release, run in runs.items()})
    table = Matrix({run.scenarios[0].kubernetes if run.scenarios else release: run for release, run in runs.items()})
    unwell = [row for row in table.steady if row.mark(next(iter(row.results))) not in ("ok", "-")]
    for name in ("matrix.html", "matrix.md"):
        output.put(
            name, pages.render(name, matrix=table, unwell=unwell, legend=LEGEND, explanation=terminal.explanation)
        )
    lines = [table.text()]
    for result in merged.having("failed", "broken"):
        lines += [
            "",
            f"{result.verdict.upper()} on {result.kubernetes}: {result.scenario}",
            terminal.explanation(result),
        ]
    print(
        terminal.printable("\n".join([*lines, "", merged.tally(), f"Matrix: {series.out / 'matrix.html'}"])), flush=True
    )
    print("\n".join(output.finish(merged, with_html=bool(merged.scenarios) and not options.no_html)))
    if not merged.having("failed", "broken") and not all(run.scenarios for run in runs.values()):
        return 3
    return merged.exit_status(options.fail_on or ())
