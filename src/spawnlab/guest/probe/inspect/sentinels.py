"""The globals such as `MISSING = object()` that a hand-off holds. Pickle copies one, and `is` then misses it."""

import sys

from ... import protocol
from . import rendering, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Iterator, Optional

    from .reach import Reach

_in_child: "Dict[str, bool]" = {}  # as it was when this process started


def in_parent(found: "Reach") -> "Iterator[protocol.Variable]":
    return (_variable(name, True, None) for name, is_held in _held(found).items() if is_held)


def in_child(moment: "protocol.Moment", found: "Reach") -> "Iterator[protocol.Variable]":
    """A pool's worker gets one at its start, and reads it in a task. Tasks are pickled under fork too."""
    if moment == "start":
        _in_child.clear()
        _in_child.update(_held(found))
    for name, is_held in _in_child.items():
        yield _variable(name, is_held, found.roots[name].read_at() if name in found.roots else None)


def _held(found: "Reach") -> "Dict[str, bool]":
    """For each sentinel of own code, whether that very object is in the hand-off."""
    handed = {id(value) for value in found.handed if type(value) is object}
    return {
        name if module in ("__main__", "__mp_main__") else "%s.%s" % (module, name): id(value) in handed
        for module in (state.own_modules() if handed else ())
        for name, value in list(rendering.namespace_of(sys.modules.get(module)).items())
        if type(value) is object
    }


def _variable(name: str, is_held: bool, read_at: "Optional[protocol.Place]") -> protocol.Variable:
    text = "the hand-off holds %s" % name if is_held else "it holds a copy, for which `is %s` is false" % name
    whole = protocol.Part(label="", within=None, text=text)
    return protocol.Variable(
        name=protocol.IDENTITY_OF + name, kind="identity", parts=[whole], read_at=read_at
    )
