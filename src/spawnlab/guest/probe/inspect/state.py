"""Short summaries of the program's globals, to tell what a parent had that its child lacks.

Only built-in types are looked into, so none of the program's code runs. Values are hashed, not kept.
"""

import sys

from .. import frames, hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Dict, Iterable, Set

_Function = type(frames.stack)
_Code = type(frames.stack.__code__)
_Module = type(sys)
_MAX_ITEMS = 50
_MAX_MODULES = 30


@hooks.contained("summarising globals")
def snapshot() -> "Dict[str, str]":
    """The globals that functions of the program's own modules read."""
    summaries: "Dict[str, str]" = {}
    modules = [vars(module) for module in list(sys.modules.values()) if type(module) is _Module]
    own = [namespace for namespace in modules if _is_own(namespace)][:_MAX_MODULES]
    names: "Set[str]" = set()
    for namespace in own:
        _collect_names(list(namespace.values()), namespace, names)
    for namespace in own:
        summaries.update(_summarise(namespace, names.intersection(namespace), names))
    return summaries


@hooks.contained("summarising globals")
def read_by(failed: "Iterable[FrameType]") -> "Dict[str, str]":
    summaries: "Dict[str, str]" = {}
    for frame in failed:
        if _is_own(frame.f_globals):
            names = set(frame.f_code.co_names)
            summaries.update(_summarise(frame.f_globals, names, names))
    return summaries


def _is_own(namespace: "Dict[str, Any]") -> bool:
    file = namespace.get("__file__")
    return type(file) is str and frames.origin(file) == "own"


def _collect_names(values: "Iterable[Any]", namespace: "Dict[str, Any]", names: "Set[str]") -> None:
    for value in values:
        if type(value) is _Function and value.__globals__.get("__file__") == namespace["__file__"]:
            value = value.__code__
        if type(value) is _Code:
            names.update(value.co_names)
            _collect_names(value.co_consts, namespace, names)
        elif _is_class_of(value, namespace):
            methods = [method for method in vars(value).values() if type(method) is _Function]
            _collect_names(methods, namespace, names)


def _is_class_of(value: "Any", namespace: "Dict[str, Any]") -> bool:
    return issubclass(type(value), type) and vars(value).get("__module__") == namespace.get("__name__")


def _summarise(namespace: "Dict[str, Any]", names: "Set[str]", attributes: "Set[str]") -> "Dict[str, str]":
    module = namespace.get("__name__")
    prefix = "" if module in ("__main__", "__mp_main__") else "%s." % module
    summaries = {}
    for name in names:
        if name.startswith("__"):
            continue
        summaries[prefix + name] = _summary(namespace[name]) if name in namespace else "missing"
        if _is_class_of(namespace.get(name), namespace):
            for attribute in attributes.intersection(vars(namespace[name])):
                summaries[prefix + name + "." + attribute] = _summary(vars(namespace[name])[attribute])
    return summaries


def _summary(value: "Any") -> str:
    """`empty`, or the size and a hash."""
    if value is None or (type(value) in (dict, list, set, tuple, str) and not value):
        return "empty"
    size = len(value) if type(value) in (dict, list, set, tuple) else 0
    digest = int.from_bytes(_shape(value, 2).encode("utf-8", "replace"), "big") % 2147483647
    return "%d:%x" % (size, digest)


def _shape(value: "Any", depth: int) -> str:
    kind = type(value)
    if kind in (str, bytes):
        return repr(value[:200])
    if kind is int:
        return hex(value & 0xFFFFFFFFFFFFFFFF)
    if kind in (float, bool):
        return repr(value)
    if kind is dict and depth:
        pairs = zip(range(_MAX_ITEMS), list(value.items()))
        return ",".join(_shape(key, 0) + ":" + _shape(item, depth - 1) for _, (key, item) in pairs)
    if kind in (list, tuple) and depth:
        return ",".join(_shape(item, depth - 1) for item in value[:_MAX_ITEMS])
    return str(kind.__name__)
