"""Records the waits that ran out, since a fresh child may still have been starting."""

import sys

from ... import protocol
from .. import frames, hooks, journal, testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, Set

_MAX_PER_LINE = 3
_counts: "Dict[Any, int]" = {}
_in_vain: "Set[Any]" = set()  # the lines whose last wait ran out


def watch(owner: "Any", name: str, ran_out: "Callable[[Any, Any], bool]", position: int = 0) -> None:
    """`ran_out` gets the object and what the method returned. Raising Empty or TimeoutError always counts."""

    def timing(original: "Any") -> "Any":
        def wait(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            seconds = args[position] if len(args) > position else kwargs.get("timeout")
            try:
                result = original(self, *args, **kwargs)
            except BaseException as error:
                hooks.hide_frame(error)
                note_exception(error, name, seconds)
                raise
            if seconds and ran_out(self, result):
                _record(name, seconds)
            elif seconds:
                note_success()
            return result

        return wait

    hooks.wrap(owner, name, timing)


def note_exception(error: BaseException, call: str, seconds: "Any") -> None:
    if seconds and type(error).__name__ in ("Empty", "TimeoutError"):
        _record(call, seconds)


def note_success() -> None:
    if _in_vain:
        _record_success()


def is_false(_: "Any", result: "Any") -> bool:
    return not result


def patch_synchronize(synchronize: "Any") -> None:
    watch(synchronize.Event, "wait", is_false)


def patch_queues(queues: "Any") -> None:
    watch(queues.Queue, "get", lambda *_: False, position=1)


def patch_connection(connection: "Any") -> None:
    watch(connection._ConnectionBase, "poll", is_false)


def patch_process(process: "Any") -> None:
    watch(process.BaseProcess, "join", lambda child, _: getattr(child._popen, "returncode", 0) is None)


@hooks.contained("recording a wait")
def _record_success() -> None:
    caller = frames.stack(sys._getframe())[-1]
    if (caller.f_code, caller.f_lineno) in _in_vain:
        _in_vain.discard((caller.f_code, caller.f_lineno))
        journal.record(protocol.WaitSucceeded(place=frames.place_of(caller)))


@hooks.contained("recording a wait")
def _record(call: str, seconds: float) -> None:
    caller = frames.stack(sys._getframe())[-1]
    line = (caller.f_code, caller.f_lineno, testing.current())
    if not frames.is_machinery(caller) and _counts.get(line, 0) < _MAX_PER_LINE:
        _counts[line] = _counts.get(line, 0) + 1
        _in_vain.add(line[:2])
        place = frames.place_of(caller)
        journal.record(protocol.WaitRanOut(call=call, seconds=float(seconds), place=place, test=line[2]))
