"""Matches one error against the signatures. Live cells and pasted logs both come through here."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from spawnlab.diagnosis.signatures import Match, Signature, signature_data, squeeze, squeezed_pattern
from spawnlab.guest.probe import cpython
from spawnlab.model import ORDINARY, Finding, Location, Role

_MAX_MESSAGE = 500
# Frames that say nothing about why something was being pickled.
_PICKLE_ITSELF = re.compile(r"(^|[/\\])(pickle|copy_?reg|cloudpickle\w*|_?dill)\.py$")
_NAMED_OBJECT = re.compile(
    r"local object (?:<(?:function|class) )?['`]?([^\s'`]+?)(?:['`]|>? at 0x|>?$)"
    r"|pickle <(?:function|class) '?([^\s']+)"
    r"|(?:pickle|serialize) (?!local )'?([\w.]+)'? (?:object|instances)"
    r"|(?:get attribute|has no attribute|No module named|name) '([^']+)'"
    r"|(\w+) objects should only be shared"
)


@dataclass(frozen=True)
class Frame:
    location: Location
    stdlib: bool = False
    source: str = ""
    own: bool = False  # known to be the user's own code


@dataclass(frozen=True)
class Error:
    type: str
    message: str
    frames: tuple[Frame, ...] = ()
    marks: frozenset[str] = frozenset()

    @cached_property
    def squeezed(self) -> str:
        return squeeze(self.message)

    @property
    def location(self) -> Location | None:
        return next((frame.location for frame in reversed(self.frames) if not frame.stdlib), None)

    @property
    def own_location(self) -> Location | None:
        return next((frame.location for frame in reversed(self.frames) if frame.own), None)

    def marked(self, marks: Iterable[str]) -> Error:
        return replace(self, marks=self.marks.union(marks))


@dataclass(frozen=True)
class Recognition:
    error: Error
    signature: Signature
    priority: int

    def finding(self) -> Finding:
        error = self.error
        message = " ".join(error.message.split())
        named = _NAMED_OBJECT.search(message[:_MAX_MESSAGE]) if self.signature.role is Role.CAUSE else None
        return Finding(
            signature=self.signature.id,
            role=self.signature.role,
            message=message if len(message) <= _MAX_MESSAGE else message[: _MAX_MESSAGE - 3] + "...",
            error_type=error.type or None,
            location=error.location,
            process="child" if error.marks & {"child", "start-up"} else None,
            object=named[named.lastindex or 0] if named and self.signature.id != ORDINARY else None,
        )


def with_marks(error: Error, nearby: str = "") -> Error:
    """Adds the marks that the error's frames, text and surroundings show."""
    frames = cpython.since_bootstrap(
        error.frames, lambda one: (one.location.file, one.location.function or "")
    )
    lines = [_frame_line(frame) for frame in frames]
    texts = {
        "frames": "\n".join(lines),
        "innermost": lines[-1] if lines else "",
        "text": squeeze(error.type) + ":" + error.squeezed,
        "nearby": nearby,
    }
    marks = {
        mark
        for mark, patterns in signature_data().marks.items()
        if any(
            texts[part] and squeezed_pattern(pattern).search(texts[part])
            for part, pattern in patterns.items()
        )
    }
    if all(not frame.location.file or _PICKLE_ITSELF.search(frame.location.file) for frame in error.frames):
        marks.add("bare")
    return error.marked(marks)


def recognise(error: Error) -> Recognition:
    marks = error.marks | ({"crossing"} if _is_crossing(error.marks) else set())
    for match, signature in signature_data().matches:
        if _fits(match, error, marks):
            return Recognition(error, signature, match.priority)
    return Recognition(error, signature_data().signatures[ORDINARY], -100)


def _frame_line(frame: Frame) -> str:
    place = frame.location
    return squeeze(f"{place.file.replace(chr(92), '/')}:{place.function or ''}:{frame.source}")


def _is_crossing(marks: frozenset[str]) -> bool:
    if marks & {"pickling", "unpickling"}:
        return True
    if marks & {"task", "storing"}:
        return False
    return "shipping" in marks or ("plain" not in marks and bool(marks & {"relayed", "bare"}))


def _fits(match: Match, error: Error, marks: frozenset[str]) -> bool:
    return (
        match.needs <= marks
        and not match.unless & marks
        and (not match.type or squeezed_pattern(match.type).search(squeeze(error.type)) is not None)
        and (not match.message or squeezed_pattern(match.message).search(error.squeezed) is not None)
    )
