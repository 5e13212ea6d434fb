"""Records the lines of own code that make a Process, Pool, executor or Manager."""

import sys

from ... import protocol
from .. import frames, hooks, journal, testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Optional, Set

_recorded: "Set[Any]" = set()


def watch(kind: "Any") -> None:
    def making(original: "Any") -> "Any":
        def init(*args: "Any", **kwargs: "Any") -> None:
            record(sys._getframe(1))
            try:
                original(*args, **kwargs)
            except BaseException as error:
                hooks.hide_frame(error)
                raise

        return init

    hooks.wrap(kind, "__init__", making)


@hooks.contained("recording a start site")
def record(frame: "Optional[FrameType]") -> None:
    testing.touched = True
    own = [one for one in frames.stack(frame) if frames.origin(one.f_code.co_filename) == "own"]
    for one in own:  # a subclass's methods may come between the line that makes a Pool and its processes
        if (one.f_code, one.f_lineno) not in _recorded:
            _recorded.add((one.f_code, one.f_lineno))
            journal.record(protocol.Reached(place=frames.place_of(one)))
