"""quotaspec sweep: remove what dead runs left on a cluster."""

import argparse
from pathlib import Path

from quotaspec.clusters.pool import existing
from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kinds
from quotaspec.model import labels
from quotaspec.model.errors import BadInput
from quotaspec.session.cleanup import leftovers, live_runs, remove


def sweep(options: argparse.Namespace) -> int:
    if not options.kubeconfig:
        raise BadInput("sweep needs --kubeconfig FILE; $KUBECONFIG is never used unasked")
    api = Api(Path(existing(options.kubeconfig, options.context).kubeconfig), options.context)
    found = leftovers(api, Kinds(api), labels.RUN)
    live = live_runs(api, {item.run for item in found})
    dead = [item for item in found if item.run not in live]
    for run in sorted(live):
        print(f"spared run {run}, which is still going")
    for item in dead:
        print(f"{'would remove' if options.dry_run else 'removing'} {item}", flush=True)
    staying = [] if options.dry_run else remove(api, dead)
    for item_name in staying:
        print(f"not removed: {item_name}")
    if not dead:
        print(f"Nothing to remove on {api.server}.")
    return int(bool(staying))
