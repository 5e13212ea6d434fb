"""Copies of a module's variables, a few levels deep, from which later changes can be found and undone.

A path names a variable, or an attribute or item inside it, as reach.py does: `shop.config.LIMITS['size']`.
"""

from functools import partial

from . import reach, rendering
from .reach import ABSENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

    Change = Tuple[str, Callable[[], Any]]  # a path, and what undoes the change there

_MAX_NESTING = 5
_MAX_COPIES = 1000  # of one variable's containers
_MAX_ENTERED = 200  # of one container's members


class Snapshot:
    def __init__(
        self, namespace: "Dict[str, Any]", wanted: "Callable[[str], bool]", seen: "Set[int]"
    ) -> None:
        """Copies the variables whose paths are `wanted`. `seen` has the objects that other snapshots hold."""
        self.namespace, self._wanted = namespace, wanted
        self._bindings = dict(namespace)
        self._copies = {
            name: list(_copies(value, self.path(name), seen))
            for name, value in self._bindings.items()
            if self._is_a_variable(name, value)
        }

    def path(self, name: str) -> str:
        return reach.full_name(self.namespace, name)

    def variables(self) -> "List[str]":
        """Returns the names that are wanted, with those that have been bound since."""
        bindings = {**self._bindings, **self.namespace}
        return [name for name, value in bindings.items() if self._is_a_variable(name, value)]

    def changes(self, name: str) -> "List[Change]":
        before = self._bindings.get(name, ABSENT)
        inside = [change for copy in self._copies.get(name, ()) for change in copy.changes()]
        if _is_same(before, self.namespace.get(name, ABSENT)):
            return inside
        return [(self.path(name), partial(_put_item, self.namespace, name, before)), *inside]

    def _is_a_variable(self, name: "Any", value: "Any") -> bool:
        if type(name) is not str or name.startswith("__") or not self._wanted(self.path(name)):
            return False
        is_a_module = issubclass(type(value), rendering.Module)
        return not (is_a_module and rendering.namespace_of(value).get("__name__") == self.path(name))


class Members:
    """A copy of a container's keys or attributes."""

    def __init__(
        self,
        path: str,
        label: "Callable[[Any], str]",
        read: "Callable[[], Dict[Any, Any]]",
        put: "Callable[[Any, Any], Any]",
    ) -> None:
        self._path, self._label, self._read, self._put = path, label, read, put
        self._before = read()

    def parts(self) -> "Iterator[Tuple[str, Any]]":
        for _, (key, value) in zip(range(_MAX_ENTERED), self._before.items()):
            if type(value) not in rendering.ATOMS:
                yield self._path + self._label(key), value

    def changes(self) -> "Iterator[Change]":
        now = self._read()
        for key in {**self._before, **now}:
            before = self._before.get(key, ABSENT)
            if not _is_same(before, now.get(key, ABSENT)):
                yield self._path + self._label(key), partial(self._put, key, before)


class _Contents:
    """A copy of a list, a set or a deque."""

    def __init__(self, path: str, container: "Any") -> None:
        self._path, self._container = path, container
        self._before = list(rendering.items_of(container) or ())

    def parts(self) -> "Iterator[Tuple[str, Any]]":
        return ((self._path, item) for item in self._before[:_MAX_ENTERED])

    def changes(self) -> "Iterator[Change]":
        now = rendering.items_of(self._container) or ()
        if len(now) != len(self._before) or not all(map(_is_same, now, self._before)):
            yield self._path, self._put_back

    def _put_back(self) -> None:
        self._container.clear()
        (self._container.update if isinstance(self._container, set) else self._container.extend)(self._before)


class _Generator:
    """A copy of a random generator's state."""

    def __init__(self, path: str, generator: "Any") -> None:
        self._path, self._generator = path, generator
        self._before = rendering.generator_state(generator)
        bits = getattr(generator, "bit_generator", None)
        if bits is None:
            self._put_back = partial(generator.__setstate__, generator.__getstate__())
        else:
            self._put_back = partial(setattr, bits, "state", bits.state)

    def parts(self) -> "Iterator[Tuple[str, Any]]":
        return iter(())

    def changes(self) -> "Iterator[Change]":
        if rendering.generator_state(self._generator) != self._before:
            yield self._path, self._put_back


def items(path: str, mapping: "Any") -> Members:
    return Members(
        path,
        lambda key: "[%s]" % rendering.render(key),
        lambda: dict(dict.items(mapping) if isinstance(mapping, dict) else mapping),
        partial(_put_item, mapping),
    )


def _copies(root: "Any", path: str, seen: "Set[int]") -> "Iterator[Any]":
    pending = [(path, root, 0)]
    for path, value, nesting in pending:
        if type(value) in rendering.ATOMS or id(value) in seen or nesting > _MAX_NESTING:
            continue
        seen.add(id(value))
        for copy in _copies_of(value, path):
            yield copy
            if len(pending) < _MAX_COPIES:
                pending += [(inner, part, nesting + 1) for inner, part in copy.parts()]


def _copies_of(value: "Any", path: str) -> "Iterator[Any]":
    """Yields what can show a change in this one object. An object that is written in C has nothing."""
    kind = type(value)
    if kind in (rendering.Method, type(len)):
        yield _attributes(path, lambda: {"__self__": value.__self__}, None)
    elif kind is rendering.Function:
        if value.__closure__ or value.__defaults__ or value.__dict__:
            yield _attributes(path, partial(reach.held_by_function, value), partial(_put_in_function, value))
    elif rendering.is_class(value):
        if value.__flags__ & 1 << 9:  # a heap type; the others cannot be changed
            yield _attributes(path, partial(_of_class, value), partial(_put_attribute, type, value))
    elif rendering.generator_state(value) is not None:
        yield _Generator(path, value)
    elif not (issubclass(kind, rendering.Module) or reach.is_opaque(value)):
        if issubclass(kind, dict):
            yield items(path, value)
        elif rendering.items_of(value) is not None:
            yield _Contents(path, value)
        if kind not in (dict, list, tuple, set, frozenset):
            yield _attributes(path, partial(rendering.attributes, value), partial(_put_in_object, value))


def _attributes(path: str, read: "Callable[[], Dict[str, Any]]", put: "Any") -> Members:
    return Members(path, ".{}".format, read, put)


def _of_class(kind: type) -> "Dict[str, Any]":
    """Without what Python itself adds as it goes."""
    return {
        name: member
        for name, member in list(vars(kind).items())
        if name not in ("__slotnames__", "__annotations__") and not str(name).startswith("_abc_")
    }


def _is_same(one: "Any", other: "Any") -> bool:
    return one is other or (type(one) is type(other) and type(one) in rendering.ATOMS and one == other)


def _put_item(mapping: "Any", key: "Any", value: "Any") -> None:
    """A subclass of dict may forbid changes. Only an OrderedDict keeps something of its own beside the items."""
    is_plain = isinstance(mapping, dict) and not rendering.inherits(mapping, "collections", "OrderedDict")
    kind: "Any" = dict if is_plain else type(mapping)
    if value is ABSENT:
        kind.__delitem__(mapping, key)
    else:
        kind.__setitem__(mapping, key, value)


def _put_attribute(base: "Any", owner: "Any", name: str, value: "Any") -> None:
    if value is ABSENT:
        base.__delattr__(owner, name)
    else:
        base.__setattr__(owner, name, value)


def _put_in_object(owner: "Any", name: str, value: "Any") -> None:
    if type(getattr(type(owner), name, None)).__name__ == "member_descriptor":
        _put_attribute(object, owner, name, value)
    else:
        _put_item(rendering.namespace_of(owner), name, value)


def _put_in_function(function: "Any", name: str, value: "Any") -> None:
    cells: "Dict[str, Optional[Any]]" = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
    owner, attribute = (cells[name], "cell_contents") if name in cells else (function, name)
    _put_attribute(object, owner, attribute, value)
