"""A value as short text that is the same wherever the value is. None of the program's own code runs."""

import marshal
import sys
from _thread import _local as _Local
from binascii import crc32
from itertools import islice

from ... import protocol
from ...cutting import cut
from ...originals import os
from .. import frames, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Sequence

Function = type(frames.stack)
Method = type(frames.origin)
Module = type(sys)
ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes))
MAPPINGS = (dict, type(type.__dict__))
_Slot = type(vars(Function)["__globals__"])
_MODULE_OF_CLASS = type.__dict__["__module__"].__get__
_Generator = type(None for _ in ())
_LONGEST_TEXT = 200
_MAX_DEPTH = 6
_MAX_NODES = 2000
_MAX_DIGESTED = 64 * 1024 * 1024
_EDGE = 25  # of a long container of objects, only twice so many are looked at
# Their repr() says it all, and does nothing else.
_PLAIN_MODULES = frozenset(
    ["datetime", "decimal", "fractions", "ipaddress", "itertools", "pathlib", "re", "uuid", "zoneinfo"]
)
_SHOWN_OF_AN_EFFECT = 40  # items
_has_left_unread = False


def render(value: "Any", shown_items: int = 8) -> str:
    return _Renderer(shown_items).text(value, 0)


def render_effect(value: "Any") -> str:
    """Returns the text of a task's result or a message, and records the first that is not read whole."""
    global _has_left_unread
    renderer = _Renderer(_SHOWN_OF_AN_EFFECT)
    text = renderer.text(value, 0)
    if not (renderer.is_whole or _has_left_unread):
        _has_left_unread = True
        journal.record(protocol.ValueUnread())
    return text


def module_of(kind: type) -> str:
    try:
        name = _MODULE_OF_CLASS(kind)
    except AttributeError:
        return ""  # made by an extension that gave it none
    return "__main__" if name == "__mp_main__" else name if type(name) is str else ""


def origin_of(kind: type) -> "protocol.Origin":
    """Of a class. One that is built in counts as machinery."""
    name = module_of(kind)
    file = namespace_of(sys.modules.get(name)).get("__file__")
    return frames.origin(file) if type(file) is str else "own" if name == "__main__" else "machinery"


def is_class(value: "Any") -> bool:
    return issubclass(type(value), type)


def inherits(value: "Any", module: str, name: str) -> bool:
    """Like isinstance, without importing the class or asking the value."""
    found = sys.modules.get(module)
    kind = found.__dict__.get(name) if type(found) is Module else None
    return kind is not None and any(base is kind for base in type(value).__mro__)


def namespace_of(value: "Any") -> "Dict[str, Any]":
    """Its __dict__, if it has one that is not a property."""
    if issubclass(type(value), _Local):  # each thread has its own
        return _Local.__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    for kind in type(value).__mro__:
        getter = vars(kind).get("__dict__")
        if type(getter).__name__ in ("getset_descriptor", "member_descriptor"):
            found = getter.__get__(value)  # type: ignore[union-attr]
            return found if type(found) is dict else {}
    return {}


def attributes(value: "Any") -> "Dict[str, Any]":
    found = {name: item for name, item in list(namespace_of(value).items()) if type(name) is str}
    for kind in type(value).__mro__:
        for name, slot in list(vars(kind).items()) if "__slots__" in vars(kind) else ():
            if type(slot) is _Slot and not name.endswith("__"):
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:
                    continue  # the slot is empty
    return found


def items_of(value: "Any") -> "Optional[Sequence[Any]]":
    """Those of a list, tuple, set or deque, without calling a subclass's __iter__."""
    if type(value) in (list, tuple):
        return value  # type: ignore[no-any-return]
    for base in type(value).__mro__:
        if base in (list, tuple, set, frozenset) or (base.__name__, module_of(base)) == (
            "deque",
            "collections",
        ):
            return list(base.__iter__(value))  # type: ignore[attr-defined]
    return None


def mapping_of(value: "Any") -> "Optional[Dict[Any, Any]]":
    if type(value) is dict:
        return value
    if dict in type(value).__mro__:
        return dict(dict.items(value))
    if type(value) in MAPPINGS:
        import gc

        return mapping_of(gc.get_referents(value)[0])
    return None


def cached_results(value: "Any") -> "Optional[Dict[Any, Any]]":
    """Those of a function under functools.lru_cache, by their arguments."""
    if not inherits(value, "_functools", "_lru_cache_wrapper"):
        return None
    import gc

    held, size = gc.get_referents(value), value.cache_info().currsize
    caches = [
        one for one in held if type(one) is dict and one is not namespace_of(value) and len(one) == size
    ]
    if not caches or value.cache_info().maxsize is None:
        return caches[-1] if caches else {}
    # A bounded one keeps each result in a link, and lists it right after its key. Python 3.6 lists the link.
    held = [
        part
        for one in held
        for part in (gc.get_referents(one) if type(one).__name__ == "_lru_list_elem" else [one])
    ]
    following = {id(key): result for key, result in reversed(list(zip(held, held[1:])))}
    return {key: following.get(id(key)) for key in caches[-1]}


def generator_state(value: "Any") -> "Optional[Any]":
    """The state of a random generator: the standard library's or NumPy's."""
    if inherits(value, "_random", "Random") and not inherits(value, "random", "SystemRandom"):
        return sys.modules["_random"].Random.getstate(value)
    if inherits(value, "numpy.random", "RandomState"):
        state = value.get_state() if _has_twister(value) else value.get_state(legacy=False)
        return (*state[1].tolist(), int(state[2])) if type(state) is tuple else repr(state["state"])
    if inherits(value, "numpy.random", "Generator"):
        return repr(value.bit_generator.state["state"])
    return None


def _has_twister(generator: "Any") -> bool:
    return "MT19937" in str(generator) or "(" not in str(generator)


def is_immutable(value: "Any") -> bool:
    package = module_of(type(value)).partition(".")[0]
    return type(value) in ATOMS or package in ("datetime", "pathlib", "uuid")


def is_leaf(value: "Any") -> bool:
    """Whether its text says all that is known of it."""
    is_plain = any(base in ATOMS for base in type(value).__mro__) or items_of(value) is not None
    if is_plain or _special(value) is not None:
        return True
    origin = origin_of(type(value))
    # An instance that has no attribute of its own yet may have one in the other process.
    may_get_attributes = origin == "dependency" and type(value).__dictoffset__ and _buffer(value) is None
    return origin != "own" and not (may_get_attributes or attributes(value))


def digest(data: "Any") -> str:
    return "#%08x" % crc32(data.encode("utf-8", "replace") if type(data) is str else data)


class _Renderer:
    def __init__(self, shown_items: int) -> None:
        self._shown = shown_items
        self.is_whole = True
        self._nodes = 0
        self._open: "List[int]" = []

    def text(self, value: "Any", depth: int) -> str:
        kind = type(value)
        if kind in ATOMS:
            return atom(value)
        self._nodes += 1
        if depth > _MAX_DEPTH or self._nodes > _MAX_NODES or id(value) in self._open:
            return self._unread(kind.__name__)
        self._open.append(id(value))
        try:
            return _special(value) or self._compound(value, depth + 1)
        finally:
            self._open.pop()

    def _compound(self, value: "Any", depth: int) -> str:
        kind, mapping, items = type(value), mapping_of(value), items_of(value)
        name = "" if kind in (dict, list, tuple, set) else kind.__name__
        if mapping is not None:
            return "%s{%s}" % (name, self._pairs(mapping, depth))
        if items is not None and (set in kind.__mro__ or frozenset in kind.__mro__):
            # Their order depends on the hash seed, which each fresh child has of its own.
            ordered = sorted(map(atom, items)) if ATOMS.issuperset(map(type, items)) else None
            texts = ordered or sorted(self.text(item, depth) for item in items if len(items) <= 2 * _EDGE)
            return "%s{%s}" % (name, self._joined(texts, len(items)))
        if items is not None:
            return ("%s(%s)" if tuple in kind.__mro__ else "%s[%s]") % (name, self._sequence(items, depth))
        if issubclass(kind, BaseException):
            return "%s(%s)" % (name, self._sequence(BaseException.args.__get__(value), depth))  # type: ignore[attr-defined]
        atom_base = next((base for base in kind.__mro__ if base in ATOMS), None)
        if atom_base:
            return cut(str(atom_base.__repr__(value)), _LONGEST_TEXT)  # type: ignore[call-arg]
        if origin_of(kind) != "own" and name not in ("Namespace", "SimpleNamespace"):
            return _buffer(value) or self._unread(name)
        fields = [
            "%s=%s" % (key, self.text(item, depth)) for key, item in sorted(attributes(value).items())[:100]
        ]
        return "%s(%s)" % (name, self._joined(fields, len(fields)))

    def _pairs(self, mapping: "Dict[Any, Any]", depth: int) -> str:
        pairs = list(islice(mapping.items(), 2 * _EDGE))
        whole = len(mapping) > len(pairs) and _flat_digest(mapping, [one for pair in pairs for one in pair])
        texts = ["%s: %s" % (self.text(key, depth), self.text(item, depth)) for key, item in pairs]
        self.is_whole &= len(mapping) == len(pairs) or bool(whole)
        return self._joined([*texts, whole] if whole else texts, len(mapping))

    def _sequence(self, items: "Sequence[Any]", depth: int) -> str:
        ends = list(items) if len(items) <= 2 * _EDGE else [*items[:_EDGE], *items[-_EDGE:]]
        whole = len(items) > len(ends) and _flat_digest(items, ends)
        texts = [self.text(item, depth) for item in ends]
        self.is_whole &= len(items) == len(ends) or bool(whole)
        return self._joined([*texts, whole] if whole else texts, len(items))

    def _unread(self, name: str) -> str:
        self.is_whole = False
        return "<%s>" % name

    def _joined(self, texts: "List[str]", count: int) -> str:
        if len(texts) == count <= self._shown:
            return ", ".join(texts)
        return ", ".join(
            [*texts[: min(self._shown, _EDGE)], "... %d in all %s" % (count, digest(",".join(texts)))]
        )


def atom(value: "Any") -> str:
    """Long text is not cut, since half a secret would escape its mask."""
    if type(value) in (str, bytes) and len(value) > _LONGEST_TEXT:
        return "<%s of length %d %s>" % (type(value).__name__, len(value), digest(value[:_MAX_DIGESTED]))
    if type(value) is str and value == "__mp_main__":  # what a fresh child calls __main__
        return "'__main__'"
    if type(value) is int and value.bit_length() > 600:
        return "<int of %d bits %s>" % (value.bit_length(), digest(hex(value)))
    return repr(value)


def _flat_digest(container: "Any", sample: "List[Any]") -> str:
    """Of all its items at once, if a sample says that they are plain and not too large."""
    if not all(map(_is_flat, sample)) or max(map(sys.getsizeof, sample)) * len(container) > _MAX_DIGESTED:
        return ""
    try:
        # Version 2 writes no references, which would depend on which equal objects are one.
        return digest(marshal.dumps(container, 2))
    except ValueError:
        return ""  # there is an object among the rest


def _is_flat(item: "Any") -> bool:
    """Whether it is an atom, or a row of them."""
    kind = type(item)
    row = [*item, *item.values()] if kind is dict else item if kind in (list, tuple) else [item]
    return ATOMS.issuperset(map(type, row))


def _special(value: "Any") -> "Optional[str]":
    kind = type(value)
    if kind is Function:
        return "function %s.%s" % (
            _home(value),
            getattr(value.__code__, "co_qualname", value.__code__.co_name),
        )
    if inherits(value, "_functools", "_lru_cache_wrapper"):
        return "function %s, cached" % namespace_of(value).get("__name__")
    if kind is Method:
        return "method %s" % render(value.__func__).rpartition(" ")[2]
    if kind is type(len):
        return "built-in %s" % value.__name__
    if is_class(value):
        return "class %s.%s" % (module_of(value), type.__dict__["__qualname__"].__get__(value))
    if issubclass(kind, Module):
        return "module %s" % str(namespace_of(value).get("__name__")).replace("__mp_main__", "__main__")
    if kind in (range, slice) or (
        module_of(kind).partition(".")[0] in _PLAIN_MODULES and origin_of(kind) == "machinery"
    ):
        return cut(repr(value).partition(" object at 0x")[0], _LONGEST_TEXT)
    if inherits(value, "enum", "Enum"):
        return "%s.%s" % (kind.__name__, namespace_of(value).get("_name_"))
    if inherits(value, "unittest.mock", "NonCallableMock") or inherits(value, "mock", "NonCallableMock"):
        return "a mock"
    if kind is _Generator:
        return "a generator at %s" % ("line %d" % value.gi_frame.f_lineno if value.gi_frame else "its end")
    if inherits(value, "_contextvars", "ContextVar"):
        return "ContextVar(%s)" % render(value.get(None))
    if inherits(value, "sqlite3", "Connection"):
        return _database(value)
    if inherits(value, "_io", "_IOBase"):
        return _file(value)
    state = generator_state(value)
    return None if state is None else "a random generator in state %s" % digest(repr(state))


def _home(function: "Any") -> str:
    """Its true module: functools.wraps rewrites __module__."""
    return str(function.__globals__.get("__name__")).replace("__mp_main__", "__main__")


def _database(connection: "Any") -> str:
    try:
        return "a database connection after %d changes" % connection.total_changes
    except sys.modules["sqlite3"].Error:
        return "a closed database connection"


def descriptor_of(file: "Any") -> "Optional[int]":
    """Of an open file of one of io's own classes."""
    if module_of(type(file)) != "_io":
        return None
    try:
        return int(file.fileno())
    except (OSError, ValueError):
        return None  # it is closed, detached or in memory


def offset_of(descriptor: int) -> "Optional[int]":
    try:
        return os.lseek(descriptor, 0, os.SEEK_CUR)
    except OSError:
        return None  # a pipe, a terminal or a closed descriptor has none


def _file(file: "Any") -> str:
    kind, descriptor = type(file), descriptor_of(file)
    if kind.__name__ in ("StringIO", "BytesIO") and module_of(kind) == "_io" and not file.closed:
        return "%s(%s)" % (kind.__name__, atom(file.getvalue()))
    if descriptor is None or descriptor < 3:
        return "<%s>" % kind.__name__
    return "the file %s%s" % (
        render(file.name),
        " at byte %s" % offset_of(descriptor) if file.readable() else "",
    )


def _buffer(value: "Any") -> "Optional[str]":
    """Arrays of any kind. From Python 3.12 a class could run code of its own here, and is left alone."""
    if any(type(vars(kind).get("__buffer__")) is Function for kind in type(value).__mro__):
        return None
    try:
        view = memoryview(value)
    except (TypeError, ValueError, BufferError):
        return None  # most objects are not buffers
    with view:
        name = type(value).__name__
        if "O" in view.format or "P" in view.format:  # addresses
            return "<%s of shape %s>" % (name, view.shape)
        if view.nbytes <= 64 and len(view.format) == 1 and view.format in "bBhHiIlLqQfd?":
            return "%s(%s)" % (name, view.tolist())
        whole = view.nbytes <= _MAX_DIGESTED
        return "<%s of shape %s %s>" % (
            name,
            view.shape,
            digest(view if view.c_contiguous else view.tobytes()) if whole else "",
        )
