"""Bounded probing, for the few things that cannot be watched."""

import time
from collections.abc import Iterator


def attempts(seconds: float, longest_pause: float = 0.25) -> Iterator[int]:
    """Count attempts until the time is up. The first few follow at once; then the pauses grow."""
    deadline = time.monotonic() + seconds
    attempt = 0
    while True:
        yield attempt
        attempt += 1
        if time.monotonic() >= deadline:
            return
        if attempt > 2:
            time.sleep(min(0.001 * 2 ** min(attempt - 3, 10), longest_pause))
