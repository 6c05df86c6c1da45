"""Ending a run in good order when it is told to end, or loses its terminal."""

import signal
from collections.abc import Callable

_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def interrupt_on_endings() -> Callable[[], None]:
    """Treat them like Ctrl-C, unless they are ignored, as under nohup. Returns what undoes that."""
    before = {number: signal.getsignal(number) for number in _ENDINGS}
    for number, handler in before.items():
        if handler is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)

    def undo() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    return undo


def ignore_endings() -> None:
    for number in _ENDINGS:
        signal.signal(number, signal.SIG_IGN)
