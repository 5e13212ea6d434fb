"""What Pools and executors have in common: where a task was given, and how it failed."""

import sys

from ... import protocol
from .. import errors, frames, hooks, inheritance, journal, testing
from . import results, timeouts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Optional, Set, Tuple

    Line = Tuple[CodeType, int]

_MAX_FETCHED = 1000
_MAX_FUNCTIONS = 50  # of one pool, whose state is looked at
_fetched: "Set[Tuple[str, str]]" = set()


def calling_line() -> "Optional[Line]":
    """The innermost line outside the machinery. It runs for every task, so it builds no Place."""
    frame: "Any" = sys._getframe(2)
    while frame is not None and frames.origin(frame.f_code.co_filename) == "machinery":
        frame = frame.f_back
    return (frame.f_code, frame.f_lineno) if frame else None


def note_task(handle: "Any", pool: "Any", function: "Any", arguments: "Any") -> None:
    """Marks a task's AsyncResult or Future with its function's name and the line that gave it."""
    code, testing.touched = inheritance.code_of(function), True
    handle._spawnlab_task, handle._spawnlab_line = getattr(code, "co_name", code), calling_line()
    known = getattr(pool, "__dict__", {}).setdefault("_spawnlab_functions", set())
    if code not in known and len(known) < _MAX_FUNCTIONS:
        known.add(code)
        results.prepare()
        inheritance.giving_task(pool, function, arguments)


def record_stored(error: BaseException, handle: "Any") -> None:
    """`handle` is the task's AsyncResult or Future."""
    line = getattr(handle, "_spawnlab_line", None)
    errors.record(error, "stored", sent_from=frames.place_in(*line) if line else None)


def record_fetched(error: BaseException) -> None:
    failure = (type(error).__name__, errors.message(error))
    if failure not in _fetched and len(_fetched) < _MAX_FETCHED:
        _fetched.add(failure)
        journal.record(protocol.FailureFetched(type=failure[0], message=failure[1]))


def failing_in_worker(original: "Any") -> "Any":
    def init(self: "Any", exc: BaseException, tb: "Any") -> None:
        errors.record(exc, "raised", ["child", "task"])
        original(self, exc, tb)

    return init


def fetching(original: "Any") -> "Any":
    def fetch(self: "Any", timeout: "Any" = None) -> "Any":
        try:
            result = original(self, timeout)
        except BaseException as error:
            hooks.hide_frame(error)
            record_fetched(error)
            timeouts.note_exception(error, original.__name__, timeout)
            del self  # as Future.result does, to break the cycle through the traceback
            raise
        if timeout:
            timeouts.note_success()
        return result

    return fetch
