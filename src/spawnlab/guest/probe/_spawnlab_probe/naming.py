"""Describes a culprit in the user's terms, not in those of multiprocessing's envelopes."""

import re
import sys
import types

from . import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Sequence, Tuple

    Renames = Sequence[Tuple[str, str]]
    Trail = List[Tuple[str, Any]]  # the label and the value of each step from the root

# A worker's target: what started it, and where `initializer` is among its arguments.
_WORKERS = {
    "worker": ("Pool", 2),
    "_process_worker": ("ProcessPoolExecutor", 2),
    "_run_server": ("Manager", 5),
}
# By the function that was sending the message.
_MESSAGES: "Dict[str, Renames]" = {
    "_handle_tasks": (("[2]", "func"), ("[3]", "args"), ("[4]", "kwds")),
    "worker": (("[2][1].exc", "exception"), ("[2][1]", "result")),
    "_callmethod": (("[2]", "args"), ("[3]", "kwds")),
    "serve_client": (("[1]", "result"),),
    "_feed": (("", "item"),),
}


def renames(root: "Any") -> "Renames":
    """Beginnings of paths and their replacements; the first that fits is used. `[]` is any index."""
    kind = type(root)
    if any(base.__name__ == "BaseProcess" for base in kind.__mro__):
        return _process_renames(root)
    if kind.__name__ == "_CallItem" and _name(getattr(root.fn, "func", None)) == "_process_chunk":
        return ((".fn.args[0]", "fn"), (".args[0][]", "iterables[...]"))
    if kind.__name__ in ("_CallItem", "_ResultItem"):
        return ((".", ""),)
    for frame in reversed(frames.stack(sys._getframe())[-3:]):
        sender = frame.f_code.co_name
        if sender == "_handle_tasks" and _name(root[2]).endswith("mapstar"):
            return (("[3][0][0]", "func"), ("[3][0][1][]", "iterable[...]"))
        if sender in _MESSAGES and frames.is_machinery(frame.f_code.co_filename):
            return _MESSAGES[sender]
    return ()


def describe(trail: "Trail", roots: "Renames") -> "Dict[str, Any]":
    holder = None
    for depth, (_, value) in enumerate(trail[1:-1], 2):
        file = _module_file(type(value))
        if frames.is_installed(file) and not frames.is_machinery(file):
            holder = {"path": _path(trail[:depth], roots), "type": _type_name(value)}
            break
    return {
        "path": _path(trail, roots),
        "type": _type_name(trail[-1][1]),
        "defined_at": _definition(trail[-1][1]),
        "holder": holder,
        "in_exception": any(issubclass(type(value), BaseException) for _, value in trail),
    }


def _process_renames(process: "Any") -> "Renames":
    target = vars(process).get("_target")
    if _name(target) in _WORKERS and frames.is_machinery(_module_file(target)):
        owner, index = _WORKERS[_name(target)]
        return (
            ("._args[%d]" % index, owner + ".initializer"),
            ("._args[%d]" % (index + 1), owner + ".initargs"),
            ("", "Process"),
        )
    kind = type(process)
    return (("", "Process" if frames.is_machinery(_module_file(kind)) else kind.__name__),)


def _name(function: "Any") -> str:
    return function.__name__ if type(function) in (types.FunctionType, types.MethodType) else ""


def _module_file(definition: "Any") -> str:
    return getattr(sys.modules.get(definition.__module__), "__file__", None) or ""


def _path(trail: "Trail", roots: "Renames") -> str:
    path = "".join(label for label, _ in trail)
    for beginning, name in roots:
        match = re.match(re.escape(beginning).replace(r"\[\]", r"\[\d+\]"), path)
        if match:
            return name + path[match.end() :]
    return "message" + path


def _type_name(value: "Any") -> str:
    kind = type(value)
    if kind is types.FunctionType or issubclass(kind, type):
        return "%s %s" % ("function" if kind is types.FunctionType else "class", value.__qualname__)
    own = kind.__module__ in ("builtins", "__main__", "__mp_main__")
    return str(kind.__qualname__ if own else "%s.%s" % (kind.__module__, kind.__qualname__))


def _definition(value: "Any") -> "Optional[List[Any]]":
    if issubclass(type(value), type):  # a class keeps no line of its own; its first method is close
        value = next((item for item in vars(value).values() if type(item) is types.FunctionType), None)
    if type(value) not in (types.FunctionType, types.GeneratorType):
        return None
    code = value.__code__ if type(value) is types.FunctionType else value.gi_code
    return [code.co_filename, code.co_firstlineno, code.co_name, frames.is_machinery(code.co_filename)]
