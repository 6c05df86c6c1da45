"""quotaspec matrix: the same scenarios on several releases."""

import argparse

from quotaspec.cli.series import Series
from quotaspec.model.results import Exit
from quotaspec.reports import terminal
from quotaspec.reports.matrix import Matrix
from quotaspec.reports.output import Output


def matrix(arguments: argparse.Namespace) -> int:
    series = Series(arguments, jobs=4)  # on old releases many known bugs wait out the timeout; workers overlap that
    releases = series.releases()
    output = Output(series.out)
    output.begin([])
    output.page_names.append("matrix")
    runs = series.run_each(releases)
    merged = output.merge({series.folder(release): run for release, run in runs.items()})
    terminal.show([*terminal.upgrades(Matrix(merged)), *terminal.failures(merged), "", merged.tally()])
    terminal.show(output.finish(merged, with_html=bool(merged.scenarios) and not series.options.no_html))
    return Exit.NO_CLUSTER if merged.down and not merged.wrong else merged.exit_status(series.options.fail_on)
