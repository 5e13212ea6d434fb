"""Records which lines of own code run. It slows the program, so only a control run does it."""

import sys

from ... import protocol
from .. import frames, hooks, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable, Dict, List, Set, Tuple

_MOST_STEPS = 20000  # of one function. By then it is taken to have shown all its lines.
main_line_listeners: "List[Callable[[FrameType], Any]]" = []  # hear each top-level line of the main module
_seen: "Set[Tuple[str, int]]" = set()
_unwritten: "List[str]" = []
_steps: "Dict[CodeType, int]" = {}


def install() -> None:
    sys.settrace(_call)
    hooks.after_import("threading", lambda threading: threading.settrace(_call))


def flush() -> None:
    gap = [] if sys.gettrace() is _call else [protocol.NOT_TRACED + "\n"]  # as under coverage.py
    journal.append(protocol.LINES_RUN, "".join(_unwritten + gap))
    _unwritten.clear()


def _call(frame: "FrameType", event: str, _: "Any") -> "Any":
    is_own = frames.origin(frame.f_code.co_filename) == "own"
    return _step if is_own and _steps.get(frame.f_code, 0) < _MOST_STEPS else None


def _step(frame: "FrameType", event: str, _: "Any") -> "Any":
    code, line = frame.f_code, frame.f_lineno
    _steps[code] = _steps.get(code, 0) + 1
    if event == "line" and (code.co_filename, line) not in _seen:
        _seen.add((code.co_filename, line))
        _unwritten.append("%d:%s\n" % (line, code.co_filename))
        if code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__":
            for listener in main_line_listeners:
                listener(frame)
    return _step
