"""Watches what multiprocessing pickles and unpickles. It does work only when that fails."""

import sys

from ... import protocol
from .. import errors, frames, hooks, inheritance, journal, testing
from ..policy import survey
from . import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Optional

_MAX_QUEUED = 10000
# Where each item that waits for a Queue's feeder thread was put, by its id.
_put_at: "Dict[int, Optional[tasks.Line]]" = {}
note_message: "Any" = None  # set in children only


def patch_reduction(reduction: "Any") -> None:
    pickler = reduction.ForkingPickler
    original_dumps, original_loads = pickler.dumps.__func__, pickler.loads

    # These two run for every message, and a call with * or ** costs several times a plain one.
    def dumps(cls: "Any", obj: "Any", protocol: "Any" = None, *args: "Any", **kwargs: "Any") -> "Any":
        testing.touched = True
        if inheritance.watches_sent:
            inheritance.sending(obj)
            if note_message:
                note_message(obj, sys._getframe(1).f_back)
        try:
            if args or kwargs:
                return original_dumps(cls, obj, protocol, *args, **kwargs)
            return original_dumps(cls, obj, protocol)
        except Exception as error:
            hooks.hide_frame(error)
            _dump_failed(error, obj, cls)
            raise
        finally:
            if _put_at:
                _put_at.pop(id(obj), None)

    def dumping(original: "Any") -> "Any":
        def dump(obj: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            try:
                return original(obj, *args, **kwargs)
            except Exception as error:
                hooks.hide_frame(error)
                _dump_failed(error, obj, pickler)
                raise

        return dump

    def loads(data: "Any", **kwargs: "Any") -> "Any":
        try:
            message = original_loads(data, **kwargs) if kwargs else original_loads(data)
        except Exception as error:
            hooks.hide_frame(error)
            errors.record(error, "raised", ["unpickling"] + (["exception"] if _holds_exception(data) else []))
            raise
        testing.touched = True
        if inheritance.watches_received:
            inheritance.received(message)
        return message

    pickler.dumps = classmethod(hooks.disguise(dumps, original_dumps))
    pickler.loads = staticmethod(loads)
    hooks.wrap(reduction, "dump", dumping)


def patch_queues(queues: "Any") -> None:
    def putting(original: "Any") -> "Any":
        def put(self: "Any", obj: "Any", block: bool = True, timeout: "Any" = None) -> "Any":
            testing.touched = True
            if len(_put_at) < _MAX_QUEUED:
                _put_at[id(obj)] = tasks.calling_line()
            if note_message:
                note_message(obj, sys._getframe(1))
            try:
                return original(self, obj, block, timeout)
            except BaseException as error:
                hooks.hide_frame(error)
                raise

        return put

    hooks.wrap(queues.Queue, "put", putting)
    hooks.wrap(queues.JoinableQueue, "put", putting)


def _dump_failed(error: Exception, obj: "Any", pickler: "Any") -> None:
    if isinstance(error, OSError) and error.errno:
        errors.record(error, "raised")  # the pipe failed, not the object
        return
    survey.last_unpicklable = id(error)
    line = _put_at.get(id(obj))
    fate: "protocol.Fate" = "dropped" if _is_dropped(sys._getframe(2)) else "raised"
    number = errors.record(error, fate, ["pickling"], sent_from=frames.place_in(*line) if line else None)
    if number:
        _record_culprits(number, obj, pickler)


@hooks.contained("searching for what cannot be pickled")
def _record_culprits(error: int, obj: "Any", pickler: "Any") -> None:
    from ..inspect import culprits

    journal.record(protocol.CulpritsFound(error=error, culprits=culprits.search(obj, pickler)))


def _is_dropped(caller: "Any") -> bool:
    """A Queue's feeder prints the error and loses the item. An executor's hands it to the future."""
    if caller.f_code.co_name != "_feed":
        return False
    return not hasattr(caller.f_locals.get("onerror"), "__self__")


@hooks.contained("reading a pickle")
def _holds_exception(data: "Any") -> bool:
    """Whether a pickle names an exception class, going by its opcodes so that nothing runs twice."""
    try:
        import pickletools

        previous = ""
        for index, (_, argument, _) in enumerate(pickletools.genops(bytes(data))):
            if index > 2000:
                break
            if isinstance(argument, str):
                module, _, name = argument.rpartition(" ")
                if name in ("rebuild_exc", "_rebuild_exc", "rebuild_exception"):
                    return True
                found = getattr(sys.modules.get(module or previous), "__dict__", {}).get(name)
                if isinstance(found, type) and issubclass(found, BaseException):
                    return True
                previous = argument
    except ValueError:
        return False  # the pickle itself is damaged, which is the error being recorded
    return False
