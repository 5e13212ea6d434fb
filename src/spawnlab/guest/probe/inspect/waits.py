"""Tells from a thread's Python frames whether it waits with no timeout, and for what.

Only waits in the standard library are known. Anything else may end by itself.
"""

from ...originals import os
from .. import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Dict, List, Optional, Tuple

POOL = "pool"  # for a Pool's result
PROCESS = "process"  # for something that only a Python thread or process of the program can do
THREAD = "thread"  # on a threading primitive, which native code could also release
HOUSEKEEPING = "housekeeping"

_FOREVER = (None, -1, 0xFFFFFFFF)
# (file, function) to the text on the line that blocks.
_BLOCKING: "Dict[Tuple[str, str], Tuple[str, ...]]" = {
    ("threading.py", "wait"): ("waiter.acquire()",),
    ("threading.py", "_wait_for_tstate_lock"): ("lock.acquire(",),
    ("threading.py", "join"): ("handle.join(",),
    ("threading.py", "_shutdown"): ("lock.acquire(", "_thread_shutdown()"),
    ("connection.py", "_recv_bytes"): ("WaitForMultipleObjects", "INFINITE"),
    ("connection.py", "_send_bytes"): ("WaitForMultipleObjects", "INFINITE"),
    ("connection.py", "_exhaustive_wait"): ("WaitForMultipleObjects",),
    ("popen_spawn_win32.py", "wait"): ("WaitForSingleObject",),
    ("synchronize.py", "__enter__"): ("_semlock.__enter__",),
    ("synchronize.py", "wait"): ("_wait_semaphore.acquire",),
    ("queues.py", "put"): ("_sem.acquire(", "with self._wlock"),
    ("pool.py", "_handle_tasks"): ("taskqueue.get",),
    ("reduction.py", "dump"): (".dump(obj)",),
}
_lines: "Dict[str, List[str]]" = {}
_open = open  # test suites mock it


def classify(stack: "List[FrameType]") -> "Optional[str]":
    places = [_place(frame) for frame in stack]
    top, file = stack[-1], places[-1][0]
    if _is_housekeeping(places, top):
        return HOUSEKEEPING
    if places[-1] not in _BLOCKING or not any(text in _source(top) for text in _BLOCKING[places[-1]]):
        return None
    if "timeout" in top.f_code.co_varnames and top.f_locals.get("timeout") not in _FOREVER:
        return None
    if file != "threading.py":
        return PROCESS
    caller = next((place for place in reversed(places) if place[0] != "threading.py"), ("", ""))
    if caller[0] == "pool.py":
        return POOL if caller[1] in ("wait", "next", "join") else PROCESS
    internal = caller[0] in ("_base.py", "queues.py") or ("managers.py", "serve_client") in places
    return PROCESS if internal or places[-1][1] != "wait" else THREAD


def _is_housekeeping(places: "List[Tuple[str, str]]", top: "FrameType") -> bool:
    if places[-1] == ("pool.py", "_handle_workers"):
        return "sleep(" in _source(top)
    if places[-1] == ("connection.py", "accept"):
        return ("managers.py", "accepter") in places
    return places[-3:] == [
        ("managers.py", "serve_forever"),
        ("threading.py", "wait"),
        ("threading.py", "wait"),
    ]


def _place(frame: "FrameType") -> "Tuple[str, str]":
    code = frame.f_code
    return (os.path.basename(code.co_filename) if frames.is_machinery(frame) else "", code.co_name)


def _source(frame: "FrameType") -> str:
    file = frame.f_code.co_filename
    if file not in _lines and os.path.isfile(file):  # the standard library may be in a zip file
        with _open(file, encoding="utf-8") as source:
            _lines[file] = source.readlines()
    return "".join(_lines.get(file, [])[: frame.f_lineno or 0][-1:])
