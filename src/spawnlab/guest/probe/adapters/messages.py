"""Writes down what a child sends on a queue or a pipe, whether or not anything reads it."""

from ...originals import os
from .. import frames, hooks, journal, testing
from ..inspect.rendering import render_effect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, List, Optional

_WRITTEN_AT_ONCE = 100  # since a child may be ended at any moment; later ones go in batches
_BATCH = 500
_lines: "List[str]" = []
_count = 0
_owner = os.getpid()


@hooks.contained("describing a message")
def note(item: "Any", caller: "Optional[FrameType]") -> None:
    """Records an item that `caller` has given to put() or send(), unless that is multiprocessing's own talk."""
    global _count, _owner
    if caller is None:
        return
    if caller.f_code.co_name == "_callmethod" and item[1] in ("put", "put_nowait") and item[2]:
        item = item[2][0]  # for a Manager's queue
    elif caller.f_code.co_name == "put_nowait":
        note(item, caller.f_back)
        return
    elif frames.is_machinery(caller):
        return
    if testing.current() or journal.is_limited():
        return
    if _owner != os.getpid():
        _owner, _count = os.getpid(), 0
        del _lines[:]
    _count += 1
    _lines.append("a child sent " + render_effect(item) + "\n")
    if _count <= _WRITTEN_AT_ONCE or len(_lines) >= _BATCH:
        flush()


def flush() -> None:
    count = len(_lines)  # another thread may be adding to them
    if count and _owner == os.getpid() and not journal.is_limited():
        text = "".join(_lines[:count])
        del _lines[:count]
        journal.append("messages-%d" % _owner, text)
