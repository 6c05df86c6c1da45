"""The search: several workers play sequences, and whoever first meets a cause cuts it down."""

import contextlib
import functools
import itertools
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from quotaspec.explore.feature_files import steps_of
from quotaspec.explore.laws import Referee, Violation
from quotaspec.explore.operations import WORDS, Operation
from quotaspec.explore.playground import Playground, provide_classes
from quotaspec.explore.quota_feed import QuotaFeed
from quotaspec.explore.sequences import Objects, sequence
from quotaspec.explore.shrinking import shrink
from quotaspec.model.errors import Mismatch, NoCluster
from quotaspec.model.kinds import RESOURCE_CLAIMS
from quotaspec.policy.cluster import Cluster
from quotaspec.session.run import Run

MOST_STEPS = 8
SEQUENCES_A_CLUSTER = 300  # what they leave behind slows the controllers down, that of volumes above all
_MOST_ATTEMPTS = 6  # at one cause that does not come again, or takes too many steps
_MOST_STALLS = 20
Draw = Callable[[Objects], Iterable[Operation]]
Confirm = Callable[[int, Violation], bool]
"""Takes a sequence's number and its violation. Says whether its feature file fails as it should, and keeps it if so."""


class _Stopped(Exception):
    pass


@dataclass
class Search:
    seed: int
    deadline: float
    workers: int
    most_sequences: int | None = None
    operations: int = 0
    sequences: int = 0
    found: dict[str, Violation] = field(default_factory=dict)  # by cause
    doubtful: dict[str, Violation] = field(default_factory=dict)  # seen, and not confirmed
    _attempts: Counter[str] = field(default_factory=Counter)
    _in_hand: set[str] = field(default_factory=set)
    _stalls: int = 0
    _stop: threading.Event = field(default_factory=threading.Event)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self.deadline or self.sequences == self.most_sequences

    def run_on(self, run: Run, confirm: Confirm, tick: Callable[[], None]) -> None:
        """Until the time is up, or the cluster is due to be replaced."""
        provide_classes(run.main)
        served = [
            each for each in WORDS if (kind := run.main.kinds.find(each)) and _is_as_we_write_it(kind.api_version, each)
        ]
        numbers, self._stalls = itertools.count(self.sequences), 0
        last = min(self.sequences + SEQUENCES_A_CLUSTER, self.most_sequences or sys.maxsize)

        def work(feed: QuotaFeed) -> None:
            play = functools.partial(self._play, run.further_connection(), feed)
            with contextlib.suppress(_Stopped):
                while not self.is_over and (number := next(numbers)) < last:
                    with self._lock:
                        self.sequences += 1
                    for violation in play(functools.partial(sequence, self.seed, number, served), mends=True):
                        self._pursue(violation, play, functools.partial(confirm, number))

        with contextlib.closing(QuotaFeed(run.main.api)) as feed, ThreadPoolExecutor(self.workers) as pool:
            try:
                working = {pool.submit(work, feed) for _ in range(self.workers)}
                while working:
                    done, working = wait(working, 0.2, FIRST_EXCEPTION)
                    for each in done:
                        each.result()
                    tick()
            except BaseException:
                self._stop.set()
                raise

    def _play(self, cluster: Cluster, feed: QuotaFeed, draw: Draw, *, mends: bool = False) -> list[Violation]:
        if self._stop.is_set():
            raise _Stopped
        violations: list[Violation] = []
        with contextlib.closing(Playground(cluster, feed)) as playground:
            referee = Referee(playground, mends=mends)
            try:
                violations.extend(referee.play(draw(playground.objects)))
            except Mismatch as error:  # a controller never answered; what it broke before that still counts
                self._stalls += 1
                if self._stalls > _MOST_STALLS:
                    raise NoCluster(f"the cluster's controllers keep failing to act: {error}") from None
        with self._lock:
            self.operations += len(referee.moves)
        return violations

    def _pursue(
        self,
        violation: Violation,
        play: Callable[[Draw], list[Violation]],
        confirm: Callable[[Violation], bool],
    ) -> None:
        cause = violation.cause
        with self._lock:
            if cause in self.found or cause in self._in_hand or self._attempts[cause] >= _MOST_ATTEMPTS:
                return
            self._in_hand.add(cause)

        def replay(operations: list[Operation]) -> Violation | None:
            return next((each for each in play(lambda _: operations) if each.cause == cause), None)

        try:
            if not (again := replay([move.operation for move in violation.moves])):
                return  # a cache lagged
            self._attempts[cause] += 1
            small = shrink(again, replay)
            sure = replay([move.operation for move in small.moves])
            if sure and len(steps_of(sure)) <= MOST_STEPS and confirm(sure):
                self.found[cause] = sure
                self.doubtful.pop(cause, None)
            elif sure:
                self.doubtful[cause] = sure
        finally:
            self._in_hand.discard(cause)


def _is_as_we_write_it(api_version: str, resource: str) -> bool:
    return resource != RESOURCE_CLAIMS or api_version.endswith("/v1")
