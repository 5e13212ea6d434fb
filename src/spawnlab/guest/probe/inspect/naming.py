"""Describes a culprit in the user's terms, not in those of multiprocessing's envelopes."""

import sys

from ... import protocol
from .. import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Sequence, Tuple

    Renames = Sequence[Tuple[str, str]]
    Trail = List[Tuple[str, Any]]  # the label and the value of each step from the root

_Function = type(frames.stack)
_Method = type(frames.origin)
_Generator = type(None for _ in ())
# A worker's target: its purpose, what started it, and where `initializer` is among its arguments.
_WORKERS: "Dict[str, Tuple[protocol.Purpose, str, int]]" = {
    "worker": ("pool", "Pool", 2),
    "_process_worker": ("executor", "ProcessPoolExecutor", 2),
    "_run_server": ("manager", "Manager", 5),
}
# By the function that was sending the message.
_MESSAGES: "Dict[str, Renames]" = {
    "_handle_tasks": (("[2]", "func"), ("[3]", "args"), ("[4]", "kwds")),
    "worker": (("[2][1].exc", "exception"), ("[2][1]", "result")),
    "_callmethod": (("[2]", "args"), ("[3]", "kwds")),
    "serve_client": (("[1]", "result"),),
    "_feed": (("", "item"),),
}


def purpose_of(process: "Any") -> "Tuple[protocol.Purpose, bool]":
    """And whether it is a worker that has an initializer."""
    worker = _worker_of(process)
    if worker is None:
        return "process", False
    return worker[0], any(argument is not None for argument in process._args[worker[2] :][:1])


def renames(root: "Any") -> "Renames":
    """Beginnings of paths and their replacements; the first that fits is used. `[]` is any index."""
    kind = type(root)
    if any(base.__name__ == "BaseProcess" for base in kind.__mro__):
        return _process_renames(root)
    envelope = kind.__name__ if _origin(kind) != "own" else None
    if envelope == "_CallItem" and _name(getattr(root.fn, "func", None)) == "_process_chunk":
        return ((".fn.args[0]", "fn"), (".args[0][]", "iterables[...]"))
    if envelope in ("_CallItem", "_ResultItem"):
        return ((".", ""),)
    for frame in reversed(frames.stack(sys._getframe())[-3:]):
        sender = frame.f_code.co_name
        if sender not in _MESSAGES or not frames.is_machinery(frame):
            continue
        if sender == "_handle_tasks" and kind is tuple and _name(root[2]).endswith("mapstar"):
            return (("[3][0][0]", "func"), ("[3][0][1][]", "iterable[...]"))
        return _MESSAGES[sender]
    return ()


def describe(trail: "Trail", roots: "Renames") -> protocol.Culprit:
    depths = (
        depth for depth, (_, value) in enumerate(trail[1:-1], 2) if _origin(type(value)) == "dependency"
    )
    holder = next(depths, None)
    return protocol.Culprit(
        path=_path(trail, roots),
        type=type_name(trail[-1][1]),
        defined_at=_definition(trail[-1][1]),
        holder_path=_path(trail[:holder], roots) if holder else None,
        holder_type=type_name(trail[holder - 1][1]) if holder else None,
        in_exception=any(issubclass(type(value), BaseException) for _, value in trail),
        test_method=next((_test_method(value) for _, value in trail if _is_of_a_test_case(value)), None),
    )


def _is_of_a_test_case(value: "Any") -> bool:
    bases = type(getattr(value, "__self__", None)).__mro__ if type(value) is _Method else ()
    return any((base.__module__, base.__name__) == ("unittest.case", "TestCase") for base in bases)


def _test_method(method: "Any") -> str:
    return "%s.%s" % (type(method.__self__).__name__, _name(method))


def _worker_of(process: "Any") -> "Optional[Tuple[protocol.Purpose, str, int]]":
    target = vars(process).get("_target")
    return _WORKERS[_name(target)] if _name(target) in _WORKERS and _origin(target) == "machinery" else None


def _process_renames(process: "Any") -> "Renames":
    worker = _worker_of(process)
    if worker:
        _, owner, index = worker
        return (
            ("._args[%d]" % index, owner + ".initializer"),
            ("._args[%d]" % (index + 1), owner + ".initargs"),
            ("", "Process"),
        )
    kind = type(process)
    return (("", "Process" if _origin(kind) == "machinery" else kind.__name__),)


def _name(function: "Any") -> str:
    return getattr(function, "__name__", "") if type(function) in (_Function, _Method) else ""


def _origin(definition: "Any") -> "protocol.Origin":
    return frames.origin(getattr(sys.modules.get(definition.__module__), "__file__", None) or "")


def _path(trail: "Trail", roots: "Renames") -> str:
    import re

    path = "".join(label for label, _ in trail)
    for beginning, name in roots:
        match = re.match(re.escape(beginning).replace(r"\[\]", r"\[\d+\]"), path)
        if match:
            return name + path[match.end() :]
    return "message" + path


def type_name(value: "Any") -> str:
    kind = type(value)
    if kind is _Function or issubclass(kind, type):
        return "%s %s" % ("function" if kind is _Function else "class", value.__qualname__)
    own = kind.__module__ in ("builtins", "__main__", "__mp_main__")
    return str(kind.__qualname__ if own else "%s.%s" % (kind.__module__, kind.__qualname__))


def _definition(value: "Any") -> "Optional[protocol.Place]":
    if issubclass(type(value), type):  # a class keeps no line of its own; its first method is close
        methods = [item for item in vars(value).values() if type(item) is _Function]
        value = next((one for one in methods if one.__module__ == value.__module__), None)
    if type(value) not in (_Function, _Generator):
        return None
    code = value.__code__ if type(value) is _Function else value.gi_code
    return frames.place_in(code, code.co_firstlineno)
