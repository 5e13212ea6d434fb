"""Records exceptions."""

import sys

from .. import origins, protocol
from . import frames, hooks, journal, testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

_MAX_CHAIN = 6
_MAX_FRAMES = 60
_MAX_MESSAGE = 4000
_MAX_REPEATS = 20  # of one error that the program may be handling in a loop
_repeats: "Dict[Tuple[Any, ...], int]" = {}
listeners: "List[Callable[[protocol.Fate, List[FrameType]], Any]]" = []  # hear of each one that is recorded
_next_number = iter(range(1, sys.maxsize)).__next__


@hooks.contained("recording an exception")
def record(
    error: "Optional[BaseException]",
    fate: "protocol.Fate",
    marks: "Sequence[str]" = (),
    test: "Optional[str]" = None,
    sent_from: "Optional[protocol.Place]" = None,
) -> "Optional[int]":
    """Returns the error's number, if it was recorded."""
    if error is None or isinstance(error, (SystemExit, GeneratorExit)):
        return None
    when, test = journal.now(), test or testing.current()
    # An exception that is still on its way up has only the frames below this one.
    is_on_its_way = fate in ("raised", "dropped", "bypassed")
    outer = frames.since_bootstrap(frames.stack(sys._getframe())) if is_on_its_way else []
    inner = traceback(error)
    lines = [(frame.f_code, frame.f_lineno) for frame in outer] + [(f.f_code, line) for f, line in inner]
    key = (fate, test, type(error), sent_from and (sent_from.file, sent_from.line), tuple(lines))
    _repeats[key] = _repeats.get(key, 0) + 1
    if _repeats[key] > _MAX_REPEATS:
        return None
    number = _next_number()
    journal.record(
        protocol.Error(
            time=when,
            number=number,
            fate=fate,
            chain=_chain(error, outer),
            marks=marks,
            test=test,
            sent_from=sent_from,
        )
    )
    for listener in listeners:
        listener(fate, [frame for frame, _ in inner])
    return number


def observed(function: "Callable[..., Any]", fate: "protocol.Fate") -> "Callable[..., Any]":
    """`function`, with whatever it raises recorded."""

    def wrapper(*args: "Any", **kwargs: "Any") -> "Any":
        try:
            return function(*args, **kwargs)
        except BaseException as error:
            hooks.hide_frame(error)
            record(error, fate)
            raise

    return wrapper


def traceback(error: BaseException) -> "List[Tuple[FrameType, int]]":
    entries, entry = [], error.__traceback__
    while entry is not None:
        if not origins.is_guest(entry.tb_frame.f_code.co_filename):
            entries.append((entry.tb_frame, entry.tb_lineno))
        entry = entry.tb_next
    return entries


def message(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        return "<str() failed>"
    half = _MAX_MESSAGE // 2
    return text if len(text) <= _MAX_MESSAGE else text[:half] + "\n...\n" + text[-half:]


def _chain(first: BaseException, outer: "Sequence[FrameType]") -> "List[protocol.Raised]":
    chain: "List[protocol.Raised]" = []
    pending = [first]
    while pending and len(chain) < _MAX_CHAIN:
        error = pending.pop(0)
        inner = traceback(error)
        entries = [
            (frame, frame.f_lineno) for frame in outer if not inner or frame is not inner[0][0]
        ] + inner
        if len(entries) > _MAX_FRAMES:
            entries[_MAX_FRAMES // 2 : -_MAX_FRAMES // 2] = []
        places = [frames.place_in(frame.f_code, line) for frame, line in entries]
        chain.append(protocol.Raised(type=type(error).__name__, message=message(error), frames=places))
        outer = []
        if type(error).__name__.endswith("ExceptionGroup"):
            pending.extend(getattr(error, "exceptions", ()))
        earlier = error.__cause__ if error.__suppress_context__ else error.__context__
        if earlier is not None:
            pending.append(earlier)
    return chain
