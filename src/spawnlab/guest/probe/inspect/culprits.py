"""Finds every object of a failed hand-off that cannot be pickled, and the path to it.

Each object is pickled alone, by the real pickler, with its parts left out and queued. So the search is
linear, safe on cycles, and sees exactly what __getstate__ and __reduce__ let through.
"""

import functools
import types
from collections import deque

from ... import protocol
from ...cutting import cut
from .. import journal
from . import naming, reach

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Deque, Dict, Iterator, List, Optional, Tuple

_MAX_CULPRITS = 50
_MAX_CLOSURES = 5
_MAX_OBJECTS = 200000
_SECONDS_PER_SEARCH = 1.0
_EDGE = 50  # the first and last items of a container are searched before the bulk of any other
_ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes, bytearray))
_seconds_left = 10.0  # for all the searches of this process


class _Step:
    def __init__(self, value: "Any", label: str, parent: "Optional[_Step]", synthetic: bool = False) -> None:
        self.value = value
        self.label = label
        self.parent = parent
        self.synthetic = synthetic  # a state dict or argument tuple that pickling made up

    def lineage(self) -> "List[_Step]":
        steps = [self]
        while steps[-1].parent is not None:
            steps.append(steps[-1].parent)
        return steps[::-1]


class _Sink:
    def write(self, data: "Any") -> None:
        pass


def search(root: "Any", pickler: "Any") -> "List[protocol.Culprit]":
    splitter, renames, culprits = _splitter(pickler), naming.renames(root), []
    for step in _unpicklable(root, splitter):
        culprits.append(naming.describe([(above.label, above.value) for above in step.lineage()], renames))
        if type(step.value) is types.FunctionType and len(culprits) <= _MAX_CLOSURES:
            culprits[-1].captures = list(_captures(step.value, splitter))[:_MAX_CLOSURES]
    return culprits


def _captures(closure: "Any", splitter: "Any") -> "Iterator[str]":
    """Yields what could not be passed as an argument either, if the function were moved to module level."""
    functions = [closure]
    for function in functions:
        for name, value in reach.closure(function).items():
            if type(value) is types.FunctionType and "<locals>" in value.__qualname__:
                functions += [value] if value not in functions else []
            elif not (isinstance(value, (type, types.ModuleType)) or reach.is_primitive(value)):
                inside = [step.value for step in _unpicklable(value, splitter)]
                inside = [one for one in inside if not (reach.is_primitive(one) or isinstance(one, type))]
                if inside:
                    yield "%s (%s)" % (name, naming.type_name(value))


def _unpicklable(root: "Any", splitter: "Any") -> "List[_Step]":
    global _seconds_left
    began = journal.now()
    deadline = began + min(_SECONDS_PER_SEARCH, _seconds_left)
    urgent = deque([_Step(root, "", None)])
    later: "Deque[Iterator[_Step]]" = deque()
    seen: "Dict[int, Any]" = {}
    found: "List[_Step]" = []
    while (urgent or later) and len(found) < _MAX_CULPRITS and len(seen) < _MAX_OBJECTS:
        if journal.now() > deadline:
            break
        step = urgent.popleft() if urgent else next(later[0], None)
        if step is None:
            later.popleft()
        elif id(step.value) not in seen:
            seen[id(step.value)] = step.value  # keeps it alive, so that its id is not reused
            try:
                first, rest = _parts(step, splitter)
            except Exception:
                found.append(step)
            else:
                urgent.extend(first)
                later.append(rest)
    _seconds_left -= journal.now() - began
    return found


def _splitter(pickler: "Any") -> "Any":
    class Splitter(pickler):  # type: ignore[misc]
        def split(self, value: "Any") -> "List[Any]":
            self.parts: "List[Any]" = []
            self.entered = False
            self.dump(value)
            return self.parts

        def persistent_id(self, value: "Any") -> "Any":
            entered, self.entered = self.entered, True
            if not entered or type(value) in _ATOMS:
                return None
            self.parts.append(value)
            return "part"

    return Splitter


def _parts(step: _Step, splitter: "Any") -> "Tuple[List[_Step], Iterator[_Step]]":
    value, kind = step.value, type(step.value)
    if kind in (dict, list, tuple, set, frozenset):
        return _items(step)
    if kind is functools.partial:
        return [_Step(getattr(value, name), "." + name, step) for name in ("func", "args", "keywords")], iter(
            ()
        )
    if kind is types.MethodType:
        return [_Step(value.__self__, ".__self__", step)], iter(())
    if kind in getattr(splitter, "_extra_reducers", ()):
        return [], iter(())  # sockets, connections and tensors cross, and reducing them has side effects
    parts = splitter(_Sink()).split(value)
    names = _names(value)
    steps = []
    for part in parts:
        if part is kind or (isinstance(part, type) and issubclass(kind, part)):
            steps.append(_Step(part, ".__class__", step))
        else:
            steps.append(_Step(part, names.get(id(part), ""), step, id(part) not in names))
    return steps[:_EDGE] + steps[_EDGE:][-_EDGE:], iter(steps[_EDGE:-_EDGE])


def _items(step: _Step) -> "Tuple[List[_Step], Iterator[_Step]]":
    container = step.value
    values = list(container.values() if type(container) is dict else container)
    keys: "Any" = list(container) if type(container) is dict else range(len(values))
    owner = (
        next(above for above in reversed(step.lineage()) if not above.synthetic) if step.synthetic else None
    )
    names = _names(owner.value) if owner else {}

    def steps(indexes: "Any") -> "Iterator[_Step]":
        for index in indexes:
            key, value = keys[index], values[index]
            if type(key) not in _ATOMS:
                yield _Step(key, "{key}", step)
            if type(value) in _ATOMS:
                continue
            if owner is None:
                yield _Step(value, _subscript(key), step)
            elif type(key) is str:
                yield _Step(value, "." + key, step)
            else:
                yield _Step(value, names.get(id(value), ""), step, id(value) not in names)

    if _ATOMS.issuperset(map(type, values)) and (type(keys) is range or _ATOMS.issuperset(map(type, keys))):
        return [], iter(())
    everything = range(len(values))
    edges = list(everything[:_EDGE]) + list(everything[_EDGE:][-_EDGE:])
    return list(steps(edges)), steps(everything[_EDGE:-_EDGE])


def _subscript(key: "Any") -> str:
    plain = type(key) in _ATOMS or (type(key) is tuple and _ATOMS.issuperset(map(type, key)))
    return "[%s]" % (cut(repr(key), 80) if plain else "<%s>" % type(key).__name__)


def _names(value: "Any") -> "Dict[int, str]":
    """How the user would reach each direct part of an object."""
    names: "Dict[int, str]" = {}
    if isinstance(value, dict):
        names.update((id(item), _subscript(key)) for key, item in dict.items(value))
    elif isinstance(value, (list, tuple, deque)):
        fields = getattr(type(value), "_fields", None)
        for index, item in enumerate(value):
            names[id(item)] = "." + fields[index] if fields else "[%d]" % index
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items():
            if type(slot) is types.MemberDescriptorType and not name.startswith("__"):
                try:
                    names[id(slot.__get__(value))] = "." + name
                except AttributeError:
                    continue  # the slot is empty
    if isinstance(value, BaseException):
        names[id(value.args)] = ".args"
    try:
        attributes = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return names
    names.update((id(item), ".%s" % name) for name, item in attributes.items())
    names.pop(id(attributes), None)
    return names
