"""quotaspec up and down: a local cluster that stays between runs."""

import argparse
import json
import shlex
import sys

from filelock import FileLock

from quotaspec.clusters import pool
from quotaspec.model.errors import BadInput


def up(options: argparse.Namespace) -> int:
    keeper = pool.kept()
    with FileLock(keeper.folder.with_suffix(".lock")):
        if keeper.alive():
            running = json.loads((keeper.folder / "order.json").read_text())["spec"]["release"]
            if options.kubernetes and not f"{running}.".startswith(f"{options.kubernetes}."):
                raise BadInput(f"a cluster of {running} is up already: stop it first, with `quotaspec down`")
        else:
            keeper.stop()
            keeper.launch(pool.choose("local", options.kubernetes, None)[0], owner=None)
        try:
            kubeconfig = keeper.handle().kubeconfig
        except BaseException:
            keeper.stop()
            raise
    print(
        f"Up until `quotaspec down`. Use it with: quotaspec run --kubeconfig {shlex.quote(kubeconfig)}", file=sys.stderr
    )
    print(kubeconfig)
    return 0


def down(options: argparse.Namespace) -> int:
    keeper = pool.kept()
    was_up = keeper.alive()
    keeper.stop()
    print("Stopped." if was_up else "No cluster was up.")
    return 0
