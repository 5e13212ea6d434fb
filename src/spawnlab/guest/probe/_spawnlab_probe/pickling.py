"""Watches what multiprocessing pickles and unpickles. It does work only when that fails."""

import sys

from . import errors, hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List


def patch_reduction(reduction: "Any") -> None:
    pickler = reduction.ForkingPickler
    original_dumps, original_loads = pickler.dumps.__func__, pickler.loads

    # These two run for every message, and a call with * or ** costs several times a plain one.
    def dumps(cls: "Any", obj: "Any", protocol: "Any" = None, *args: "Any", **kwargs: "Any") -> "Any":
        try:
            if args or kwargs:
                return original_dumps(cls, obj, protocol, *args, **kwargs)
            return original_dumps(cls, obj, protocol)
        except Exception as error:
            hooks.hide_frame(error)
            _dump_failed(error, obj, cls)
            raise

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
            return original_loads(data, **kwargs) if kwargs else original_loads(data)
        except Exception as error:
            hooks.hide_frame(error)
            errors.record(error, "raised", ["unpickling"] + (["exception"] if _holds_exception(data) else []))
            raise

    pickler.dumps = classmethod(hooks.disguise(dumps, original_dumps))
    pickler.loads = staticmethod(loads)
    hooks.wrap(reduction, "dump", dumping)


def _dump_failed(error: Exception, obj: "Any", pickler: "Any") -> None:
    if isinstance(error, OSError) and error.errno:
        errors.record(error, "raised")  # the pipe failed, not the object
        return
    caller = sys._getframe(2)
    marks = ["pickling"]

    def find() -> "List[Any]":
        from . import culprits

        found = culprits.search(obj, pickler)
        if any(culprit["in_exception"] for culprit in found):
            marks.append("exception")
        return found

    errors.record(error, "dropped" if _is_dropped(caller) else "raised", marks, find_culprits=find)


def _is_dropped(caller: "Any") -> bool:
    """A Queue's feeder prints the error and loses the item. An executor's hands it to the future."""
    if caller.f_code.co_name != "_feed":
        return False
    return not hasattr(caller.f_locals.get("onerror"), "__self__")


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
    except Exception:
        pass  # the pickle itself is damaged
    return False
