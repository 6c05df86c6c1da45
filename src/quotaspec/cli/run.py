"""quotaspec run. What is slow to import comes after the cluster has begun to start."""

import argparse
import contextlib
from pathlib import Path

from quotaspec.cli.jobs import default_jobs
from quotaspec.clusters import choice, pool
from quotaspec.inputs.options import ALL, Options
from quotaspec.inputs.settings import read_settings
from quotaspec.model.errors import NoCluster


def run(arguments: argparse.Namespace) -> int:
    asked, settings = Options.read(arguments), read_settings(Path.cwd())
    if asked.on is not None:
        name, *others = settings.names(asked.on)
        if others or asked.on == ALL or settings.audits(name, arguments.paths):
            from quotaspec.cli.fleet import Fleet

            fleet = Fleet(settings, asked, arguments.paths)
            return fleet.show() if arguments.list else fleet.run()
    options = settings.complete(asked)
    places = settings.places(arguments.paths, options.on)
    if arguments.list:
        from quotaspec.cli.lint import list_cases

        return list_cases(places, asked)
    is_ours = pool.check_choice(options)
    with contextlib.closing(pool.Pool()) as clusters:
        # A download waits until the files are known to be in order.
        if not options.kubeconfig and choice.is_at_hand(options.cluster or choice.AUTO, options.kubernetes):
            with contextlib.suppress(NoCluster):  # the run meets that again, and puts it into its results
                clusters.launch(options)
        asked.jobs = options.jobs or default_jobs(options, places, is_ours=is_ours)
        from quotaspec.cli.pytest_call import run_scenarios

        return run_scenarios(places, asked, clusters, verbose=arguments.verbose)
