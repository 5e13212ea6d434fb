"""A second Ctrl-C must not leave a container behind, or lose what the first was to keep."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_STOPS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def no_interrupts() -> Iterator[None]:
    with one_interrupt():
        ignore_interrupts()
        yield


@contextmanager
def one_interrupt() -> Iterator[None]:
    """The first signal is handled as usual, and those after it are ignored."""
    previous = {number: signal.getsignal(number) for number in _STOPS if _is_main_thread()}

    def once(number: int, frame: FrameType | None) -> None:
        ignore_interrupts()
        if callable(handler := previous[signal.Signals(number)]):
            handler(number, frame)

    try:
        for number in (number for number, handler in previous.items() if callable(handler)):
            signal.signal(number, once)
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def ignore_interrupts() -> None:
    """Until the end of the enclosing `one_interrupt`."""
    for number in _STOPS if _is_main_thread() else ():
        # Unlike SIG_IGN, this is not inherited, and takes a signal that is already pending without a warning.
        signal.signal(number, lambda *_: None)


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
