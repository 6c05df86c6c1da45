"""quotaspec up and down: a local cluster that stays between runs."""

import argparse
import shlex
import sys

from quotaspec.clusters import choice, pool
from quotaspec.model.errors import BadInput
from quotaspec.model.results import Provider


def up(options: argparse.Namespace) -> int:
    keeper = pool.kept()
    with pool.kept_lock():
        if not keeper.alive():
            keeper.remove_remains()
            keeper.launch(pool.choose(Provider.LOCAL, options.kubernetes, None)[0], owner_lock=None)
        elif options.kubernetes:
            running, wanted = keeper.spec.release, choice.resolve(Provider.LOCAL, options.kubernetes)
            if not f"{running}.".startswith(f"{wanted}."):
                raise BadInput(f"a cluster of {running} is up already: stop it first, with `quotaspec down`")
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
