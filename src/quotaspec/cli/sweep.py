"""quotaspec sweep: remove what dead runs left on a cluster."""

import argparse
import contextlib
from pathlib import Path

from quotaspec.inputs.options import Options
from quotaspec.inputs.settings import read_settings
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Exit
from quotaspec.session.cleanup import leftovers, live_runs, remove
from quotaspec.session.run import Run


def sweep(options: argparse.Namespace) -> int:
    asked = read_settings(Path.cwd()).cluster_only(Options.read(options))
    if not asked.kubeconfig:
        raise BadInput(
            "sweep needs --kubeconfig FILE, or --on NAME for such a cluster; $KUBECONFIG is never used unasked"
        )
    run = Run(asked)
    with contextlib.closing(run.pool):
        run.connect()
        cluster = run.main
        found = leftovers(cluster)
        live = live_runs(cluster, found)
        dead = [item for item in found if item.run not in live]
        for run_id in sorted(live):
            print(f"spared run {run_id}, which is still going")
        for item in dead:
            print(f"{'would remove' if options.dry_run else 'removing'} {item}", flush=True)
        staying = [] if options.dry_run else remove(cluster, dead)
    for reason in staying:
        print(f"not removed: {reason}")
    if not dead:
        print(f"Nothing to remove on {cluster.api.server}.")
    return Exit.WRONG if staying else Exit.WELL
