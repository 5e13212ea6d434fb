"""Stack frames as plain values, and whose code they are."""

from .. import origins, protocol
from ..originals import os
from . import cpython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import List, Optional, Sequence

origin = origins.Origins(os.environ.get(protocol.OWN_PACKAGES, "").split(",")).of


def is_machinery(frame: "FrameType") -> bool:
    return origin(frame.f_code.co_filename) == "machinery"


def place_in(code: "CodeType", line: "Optional[int]") -> protocol.Place:
    file = code.co_filename
    return protocol.Place(file=file, line=line, function=code.co_name, origin=origin(file))


def place_of(frame: "FrameType") -> protocol.Place:
    return place_in(frame.f_code, frame.f_lineno)


def stack(frame: "Optional[FrameType]") -> "List[FrameType]":
    """Outermost first, without the probe's own."""
    found = []
    while frame is not None:
        if not origins.is_guest(frame.f_code.co_filename):
            found.append(frame)
        frame = frame.f_back
    return found[::-1]


def since_bootstrap(frames: "Sequence[FrameType]") -> "Sequence[FrameType]":
    return cpython.since_bootstrap(frames, lambda frame: (frame.f_code.co_filename, frame.f_code.co_name))


def innermost(frame: "Optional[FrameType]", *wanted: str) -> "Optional[protocol.Place]":
    """The innermost frame that has one of the wanted origins."""
    while frame is not None and origin(frame.f_code.co_filename) not in wanted:
        frame = frame.f_back
    return place_of(frame) if frame else None
