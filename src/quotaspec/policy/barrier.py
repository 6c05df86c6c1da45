"""The policy barrier: proof that admission has seen every change to quotas and limit ranges so far.

Admission reads policies from caches that lag, but apply changes in order. So a fresh number is written into a canary
policy of the same kind, and a request is dry-run against the canary until the answer shows that number.
"""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from quotaspec.kube.api import DRY_RUN, Api
from quotaspec.kube.patience import attempts
from quotaspec.model.answer import Answer, Cause
from quotaspec.model.errors import Broken
from quotaspec.policy.canaries import Canary
from quotaspec.policy.probes import Probe
from quotaspec.policy.witnesses import Witnesses

if TYPE_CHECKING:
    from quotaspec.policy.cluster import Cluster

FIRST_SECONDS = 10.0  # a canary that shows no number in this time shows that nothing is enforced
_REWRITE_EVERY = 8  # attempts, since a recount by the controller wipes the number


class Barrier:
    """One worker's canaries."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._witnesses = Witnesses(cluster.api, wanted=not cluster.handle.throwaway)
        self._canaries: dict[str, tuple[Canary, itertools.cycle[int]]] = {}

    def unenforced(self, probe: Probe) -> bool:
        """Found once in a run, so that each worker need not wait to see it."""
        return probe.name not in self._canaries and self._cluster.ailments.has(probe.name)

    def enforces(self, probe: Probe) -> bool:
        """Pass the barrier. Only a canary that has never shown a number may show that nothing is enforced."""
        if self.unenforced(probe):
            return False
        first_time = probe.name not in self._canaries
        canary, numbers = self._canaries.get(probe.name) or self._create_canary(probe)
        number = next(numbers)
        seconds = FIRST_SECONDS if first_time else max(self._cluster.timeout, FIRST_SECONDS)
        for attempt in attempts(seconds):
            if attempt % _REWRITE_EVERY == 0:
                # The cluster's own limit range may have come since, and then the probe asks for another size.
                probe = next((each for each in self._cluster.probes if each.name == probe.name), probe)
                self._write(canary, probe, number)
            answer = self._ask_each_server(canary, probe, number)
            if probe.shows(answer, number):
                self._canaries[probe.name] = canary, numbers
                # Where its cache has no policy, admission asks the store, and keeps that answer for 30 s. So a new
                # canary may show its first number past the cache. It cannot show a second.
                return self.enforces(probe) if first_time else True
        if first_time and self._got_past(answer, probe):
            self._cluster.ailments.note(probe.name)
            return False
        raise Broken(f"admission did not see a change to {probe.policy} in {seconds:g} s; it last said {answer}")

    @staticmethod
    def _got_past(answer: Answer, probe: Probe) -> bool:
        """Whether the request passed the plugin untouched, whatever a later plugin then made of it."""
        if probe.opted_in:  # the override raised nothing, so the limit range refused the pod, or something else did
            return answer.accepted or answer.refused
        return answer.accepted or (not probe.key and answer.cause is Cause.QUOTA)

    def _ask_each_server(self, canary: Canary, probe: Probe, number: int) -> Answer:
        """The first answer that does not show the number, or else the last."""
        cluster = self._cluster
        witnesses = self._witnesses.take()
        try:
            servers = [*(cluster.api_servers or [cluster.api]), *witnesses]
            answers = cluster.at_once(lambda api: self._ask(api, canary, probe), servers)
        finally:
            for api in witnesses:
                api.close()
        return next((each for each in answers if not probe.shows(each, number)), answers[-1])

    def _create_canary(self, probe: Probe) -> tuple[Canary, itertools.cycle[int]]:
        cluster = self._cluster
        canary = cluster.canary(probe.policy, probe.name, opted_in=probe.opted_in)
        canary.create(probe.spec(probe.numbers[-1]))
        return canary, itertools.cycle(probe.numbers)

    @staticmethod
    def _write(canary: Canary, probe: Probe, number: int) -> None:
        if probe.key:  # the whole status, so that the barrier does not depend on the quota controller
            canary.set_status(probe.spec(number)["hard"], {probe.key: str(number)})
        else:
            canary.set_spec(probe.spec(number))

    def _ask(self, api: Api, canary: Canary, probe: Probe) -> Answer:
        kind = self._cluster.kinds.of(probe.request)
        request = kind.typed(self._cluster.pod_style.apply(probe.request))
        answer = api.request("POST", kind.path(canary.namespace), request, DRY_RUN)
        if answer.cause is Cause.NO_PERMISSION:
            answer.require()
        return answer
