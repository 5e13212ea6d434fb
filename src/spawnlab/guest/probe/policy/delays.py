"""Holds children back before they run. A repeat with other timing shows what depends on timing alone."""

import os
from time import sleep

from ... import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_before_first, _count, *_seconds = map(float, os.environ.get(protocol.DELAYS, "0 0").split())


def before_start() -> None:
    global _before_first
    seconds, _before_first = _before_first, 0
    if seconds:
        sleep(seconds)


def hold_back(process: "Any") -> None:
    number = process._identity[-1] - 1
    if _seconds and number < _count:
        sleep(_seconds[number % len(_seconds)])
