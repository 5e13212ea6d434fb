"""Holds children back before they run, to show what depends only on the cost of a start."""

import time

from ... import protocol
from ...originals import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BALLAST_BYTES = 24 * 1024 * 1024  # more than a fresh interpreter adds to a child
_BUSY_CHILDREN = 16  # of each parent; the others only sleep
_before_first, _count, *_seconds = map(float, os.environ.get(protocol.DELAYS, "0 0").split())
_sleep, _clock = time.sleep, time.monotonic  # as they are before a test can mock them
_ballast = b""


def before_start() -> None:
    global _before_first
    seconds, _before_first = _before_first, 0
    if seconds:
        _sleep(seconds)


def hold_back(process: "Any") -> None:
    """Spends time, processor time and memory, as a fresh child does while it starts."""
    global _ballast
    number = process._identity[-1] - 1
    if not _seconds or number >= _count:
        return
    seconds = _seconds[number % len(_seconds)]
    if number >= _BUSY_CHILDREN:
        _sleep(seconds)
        return
    end = _clock() + seconds
    _ballast = b"." * _BALLAST_BYTES
    while _clock() < end:
        pass
