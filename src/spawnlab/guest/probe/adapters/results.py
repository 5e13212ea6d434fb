"""Writes down what each task returned or raised, as the parent gets it, whether or not the program looks."""

import atexit

from ...originals import os
from .. import hooks, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List

_BATCH = 2000
_SHORT = frozenset((float, bool, type(None)))
_LARGEST = 2**600
_lines: "List[str]" = []
_owner = os.getpid()
_render: "Any" = None


def prepare() -> None:
    """Not when the first result comes: a thread that is importing during a fork can hang the child."""
    global _render
    from ..inspect.rendering import render_effect

    _render = render_effect


def returned(task: str, value: "Any") -> None:
    """It runs for every task, so the commonest values take no further call."""
    if (type(value) is int and -_LARGEST < value < _LARGEST) or type(value) in _SHORT:
        _lines.append(task + "() returned " + repr(value))
    else:
        _add(task + "() returned ", value)
    if len(_lines) >= _BATCH:
        flush()


def raised(task: str, error: "Any") -> None:
    _add(task + "() raised ", error)
    if len(_lines) >= _BATCH:
        flush()


def flush() -> None:
    count = len(_lines)  # another thread may be adding to them
    if count and _owner == os.getpid():
        text = "\n".join(_lines[:count]) + "\n"
        del _lines[:count]
        journal.append("tasks-%d" % _owner, text)


def forget_parent() -> None:
    global _owner
    _owner = os.getpid()
    del _lines[:]


@hooks.contained("describing a task's result")
def _add(opening: str, value: "Any") -> None:
    _lines.append(opening + _render(value))


atexit.register(flush)
