"""Leaves out the rest of a group of tests, once several in a row have failed in the same hand-off.

A group is the tests that share a fixture, a function or a class. Each would only show the same cause again.
"""

from ... import protocol
from ...originals import os
from .. import errors
from . import survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Iterable, Optional, Tuple

REASON = "spawnlab: the tests before it all failed in the same hand-off"
_ENOUGH = 10
_IS_ON = bool(os.environ.get(protocol.SKIPS_REPEATS))
_streaks: "Dict[Any, Tuple[str, int]]" = {}  # each group's latest error, and how often in a row it came


def note(group: "Any", error: "Optional[BaseException]") -> None:
    """Takes note of how a test of the group ended."""
    if error is None or id(error) != survey.last_unpicklable:
        _streaks.pop(group, None)
        return
    text = errors.message(error).partition(" at 0x")[0]
    last, count = _streaks.get(group, (text, 0))
    _streaks[group] = (text, count + 1 if text == last else 1)


def would_repeat(groups: "Iterable[Any]") -> bool:
    return _IS_ON and any(_streaks[group][1] >= _ENOUGH for group in groups if group in _streaks)
