"""A second Ctrl-C must not leave a container behind, or lose what the first was to keep."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from types import FrameType

_STOPS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def no_interrupts() -> Iterator[None]:
    with one_interrupt():
        ignore_interrupts()
        yield


@contextmanager
def one_interrupt() -> Iterator[None]:
    previous = {number: signal.getsignal(number) for number in _STOPS if _is_main_thread()}
    try:
        allow_one_interrupt()
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def allow_one_interrupt() -> None:
    """The first signal is handled as usual, and those after it are ignored."""
    usual = {int(number): handler for number in _STOPS if callable(handler := signal.getsignal(number))}
    heard = count()

    def once(number: int, frame: FrameType | None) -> None:
        if not next(heard):
            usual[number](number, frame)

    for number in usual if _is_main_thread() else ():
        signal.signal(number, once)


def ignore_interrupts() -> None:
    """Until the end of the enclosing `one_interrupt`."""
    for number in _STOPS if _is_main_thread() else ():
        signal.signal(number, signal.SIG_IGN)  # the tools that clean up inherit it


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
