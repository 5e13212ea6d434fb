"""Matches one error against the signatures. Live cells and pasted logs both come through here."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from spawnlab.diagnosis.signatures import Match, Signature, signature_data, squeeze, squeezed_pattern
from spawnlab.guest.probe import cpython
from spawnlab.model import ORDINARY, Advice, Finding, Location, Role

_MAX_MESSAGE = 500
# Frames that say nothing about why something was being pickled.
_PICKLE_ITSELF = re.compile(r"(^|[/\\])(pickle|copy_?reg|cloudpickle\w*|_?dill)\.py$")
_NAMED_OBJECT = re.compile(
    r"local object (?:<(?:function|class) )?['`]?([^\s'`]+?)(?:['`]|>? at 0x|(?<=<lambda>)$|(?<!<lambda)>?$)"
    r"|pickle <(?:function|class) '?([^\s']+)"
    r"|(?:pickle|serialize) (?!local )'?([\w.]+)'? (?:object|instances)"
    r"|(?:get attribute|(?<!'NoneType' object )has no attribute|No module named|name) '([^']+)'"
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

    @cached_property
    def parts(self) -> dict[str, str]:
        """The squeezed texts that marks and rules search. `_context.yaml` describes them."""
        frames = cpython.since_bootstrap(
            self.frames, lambda one: (one.location.file, one.location.function or "")
        )
        lines = [_frame_line(frame) for frame in frames]
        first_line = squeeze(self.message.partition("\n")[0][:_MAX_MESSAGE])
        return {
            "frames": "\n".join(lines),
            "innermost": lines[-1] if lines else "",
            "text": f"{squeeze(self.type)}:{self.squeezed}",
            "statement": f"{squeeze(frames[-1].source[:_MAX_MESSAGE])}\n{first_line}" if frames else "",
        }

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
    match: Match

    @property
    def priority(self) -> int:
        return self.match.priority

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
            likely=self.match.likely,
            advice=(Advice(self.match.fix),) if self.match.fix else (),
        )


def with_marks(error: Error, nearby: str = "") -> Error:
    """Adds the marks that the error's frames, text and surroundings show."""
    texts = error.parts | {"nearby": nearby}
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
    data = signature_data()
    marks = error.marks | ({"crossing"} if _is_crossing(error.marks) else set())
    marks |= {group for group, members in data.groups.items() if not marks.isdisjoint(members)}
    for match, signature in data.matches:
        if _fits(match, error, marks):
            return Recognition(error, signature, match)
    return Recognition(error, data.signatures[ORDINARY], Match(priority=-100))


def _frame_line(frame: Frame) -> str:
    place = frame.location
    return squeeze(f"{place.file.replace(chr(92), '/')}:{place.function or ''}:{frame.source}")


def _is_crossing(marks: frozenset[str]) -> bool:
    if marks & {"pickling", "unpickling"}:
        return True
    if marks & {"task", "storing"}:
        return False
    if "shipping" in marks:
        return True
    is_about_storing = "beside-storing" in marks and not marks & {
        "beside-parallel-work",
        "beside-multiprocessing",
    }
    return "plain" not in marks and ("relayed" in marks or ("bare" in marks and not is_about_storing))


def _fits(match: Match, error: Error, marks: frozenset[str]) -> bool:
    return (
        match.needs <= marks
        and not match.unless & marks
        and (not match.type or squeezed_pattern(match.type).search(squeeze(error.type)) is not None)
        and (not match.message or squeezed_pattern(match.message).search(error.squeezed) is not None)
        and all(squeezed_pattern(pattern).search(error.parts[part]) for part, pattern in match.seen.items())
    )
