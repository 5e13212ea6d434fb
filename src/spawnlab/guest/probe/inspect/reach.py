"""What the code of a hand-off can reach: found from its bytecode, by name, without running anything.

Own code is followed all the way, a dependency two calls deep and the standard library one.
"""

import sys

from ... import protocol
from .. import frames
from . import bytecode, rendering
from .rendering import ATOMS, Function, Method, Module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Dict, Iterable, List, Optional, Sequence, Set, Tuple

    Namespace = Dict[str, Any]

ABSENT = object()
_MAX_FUNCTIONS = 400
_MAX_ROOTS = 400
_MAX_NODES = 3000
_MAX_NODES_PER_ROOT = 200
_MAX_MEMBERS = 60
_MAX_HANDED = 300
_MAX_NESTING = 4
_FIRST_ITEMS = 20
_CALLS_DEEP = {"dependency": 2, "machinery": 1}
# What differs in these is about processes themselves, or is looked at as a setting.
NOT_FOLLOWED = frozenset(
    [
        "_spawnlab",
        "asyncio",
        "billiard",
        "concurrent",
        "importlib",
        "logging",
        "loky",
        "multiprocess",
        "multiprocessing",
        "os",
        "posixpath",
        "ntpath",
        "pytest",
        "_pytest",
        "random",
        "re",
        "signal",
        "subprocess",
        "tempfile",
        "threading",
        "unittest",
        "warnings",
    ]
)
_NEVER_INHERITED = (
    "sys.stdin",
    "sys.stdout",
    "sys.stderr",
    "sys.modules",
    "sys.path",
    "os.environ",
    "sys.argv",
)
_PRIMITIVE_MODULES = ("synchronize", "queues", "sharedctypes", "connection")


class Node:
    def __init__(
        self, label: str, value: "Any", holder: "Optional[Node]", needs: "Sequence[str]" = ()
    ) -> None:
        self.label: str = holder.label + label if holder else label
        self.value = value
        self.holder = holder
        self.needs: "Tuple[str, ...]" = (*holder.needs, *needs) if holder else tuple(needs)
        self.nesting: int = holder.nesting + 1 if holder else 0
        self.is_expanded = False


class Root:
    """A global, with the attributes and items inside it."""

    def __init__(
        self, name: str, namespace: "Namespace", variable: str, use: "Optional[bytecode.Use]"
    ) -> None:
        self.name = name
        self.module, self.variable = str(namespace.get("__name__")), variable
        self.file: "Optional[str]" = (
            namespace.get("__file__") if type(namespace.get("__file__")) is str else None
        )
        self.use = use
        self.nodes = [Node("", namespace.get(variable, ABSENT), None)]

    def read_at(self) -> "Optional[protocol.Place]":
        return frames.place_in(self.use.code, self.use.line) if self.use and self.use.how != "store" else None


class Reach:
    def __init__(self) -> None:
        self.roots: "Dict[str, Root]" = {}
        self.names = {"run", "__call__"}
        self.stored: "Set[str]" = set()  # the roots that the code assigns to
        self.handed: "List[Any]" = []  # the objects of the hand-off itself
        self.entry: "Optional[CodeType]" = None  # the first function, of own code if there is any
        self.hashes_at: "Optional[bytecode.Use]" = None  # where own code calls hash() for a number to keep
        self.packages: "Set[str]" = set()  # the dependencies whose objects own code holds
        self._own_queue: "List[Tuple[CodeType, Namespace, int]]" = []
        self._other_queue: "List[Tuple[CodeType, Namespace, int]]" = []
        self._seen: "Set[int]" = set()
        self._classes: "Dict[type, int]" = {}
        self._modules: "Dict[str, Tuple[Any, bytecode.Use]]" = {}
        self._functions = self._nodes = 0

    def of_hand_off(self, *objects: "Any") -> "Reach":
        pending, seen = list(objects), set()
        for value in pending:
            if len(self.handed) >= _MAX_HANDED:
                break
            if id(value) not in seen:
                seen.add(id(value))
                self.handed.append(value)
                self._notice(value, 0)
                pending += _handed_parts(value)
        return self._finish()

    def of_code(self, pieces: "Iterable[Tuple[CodeType, Namespace]]", follow: bool = True) -> "Reach":
        """Without `follow`, only the globals that these very pieces use."""
        for code, namespace in pieces:
            self._read(code, namespace, 0)
        return self._finish() if follow else self

    def add_root(
        self, namespace: "Namespace", name: str, use: "Optional[bytecode.Use]", depth: int = 0
    ) -> None:
        path = full_name(namespace, name)
        if use and use.how == "store":
            self.stored.add(path)
        known = self.roots.get(path)
        if known and use and use.how != "store" and known.read_at() is None:
            known.use = use
        is_left_out = name.startswith("__") or path in _NEVER_INHERITED or len(self.roots) >= _MAX_ROOTS
        if not known and not is_left_out:
            self.roots[path] = Root(path, namespace, name, use)
            self._expand(self.roots[path], depth)

    def _finish(self) -> "Reach":
        while True:
            while (self._own_queue or self._other_queue) and self._functions < _MAX_FUNCTIONS:
                self._functions += 1
                self._read(*(self._own_queue or self._other_queue).pop(0))
            self._follow_by_name()
            if not (self._own_queue or self._other_queue) or self._functions >= _MAX_FUNCTIONS:
                return self

    def _follow_by_name(self) -> None:
        """A method, or a global of a module that is held in a variable, is reached if any code has its name."""
        for kind, depth in list(self._classes.items()):
            for base in kind.__mro__:
                origin = rendering.origin_of(base)
                for name, member in list(vars(base).items()) if origin != "machinery" else ():
                    if name in self.names or (origin == "own" and str(name).endswith("__")):
                        self._notice(member, depth)
        for module, use in list(self._modules.values()):
            namespace = rendering.namespace_of(module)
            for name in sorted(self.names.intersection(namespace)):
                self.add_root(namespace, name, use)

    def _read(self, code: "CodeType", namespace: "Namespace", depth: int) -> None:
        names = bytecode.names_in(code)
        self.names |= names.mentioned
        if not self.entry or frames.origin(self.entry.co_filename) != "own" == frames.origin(
            code.co_filename
        ):
            self.entry = code
        # cloudpickle sends the globals of __main__ along with a function, in a dict of their own.
        is_copy = rendering.namespace_of(sys.modules.get(str(namespace.get("__name__")))) is not namespace
        is_copy = is_copy and namespace.get("__name__") == "__main__"
        for use in names.uses:
            if use.how == "import":
                self._note_module(sys.modules.get(use.name), use)
                continue
            holder, name = namespace, use.name
            if name not in namespace and name in vars(sys.modules["builtins"]):
                holder = vars(sys.modules["builtins"])
                if name == "hash" and code.co_name != "__hash__" and frames.origin(code.co_filename) == "own":
                    self.hashes_at = self.hashes_at or use
            for attribute in use.attributes:
                if not issubclass(type(holder.get(name)), Module):
                    break
                holder, name = rendering.namespace_of(holder[name]), attribute
                self.names.add("%s.%s" % (holder.get("__name__"), name))
            if issubclass(type(holder.get(name)), Module):
                self._note_module(holder[name], use)
            if holder is namespace and is_copy:
                self._notice(holder.get(name), depth)
            elif name in holder or "__getattr__" not in holder:
                self.add_root(holder, name, use, depth)

    def _note_module(self, module: "Any", use: "bytecode.Use") -> None:
        file = rendering.namespace_of(module).get("__file__")
        if type(file) is str and frames.origin(file) == "own":
            self._modules.setdefault(file, (module, use))

    def _notice(self, value: "Any", depth: int) -> None:
        """Queues whatever code a value has."""
        kind = type(value)
        if kind in ATOMS or id(value) in self._seen:
            return
        if kind is Function:
            self._seen.add(id(value))
            self._queue(value, depth)
        elif kind in (Method, staticmethod, classmethod):
            self._notice(value.__func__, depth)
        elif kind is property:
            self._notice(value.fget, depth)
        elif rendering.inherits(value, "functools", "partial"):
            self._notice(value.func, depth)
        else:
            owner: "Any" = value if rendering.is_class(value) else kind
            origin = rendering.origin_of(owner)
            self._notice(rendering.namespace_of(value).get("__wrapped__"), depth)
            if origin == "dependency" and not depth:
                self.packages.add(rendering.module_of(owner).partition(".")[0])
            if origin != "machinery" and owner not in self._classes:
                self._classes[owner] = depth
                namespace = rendering.namespace_of(sys.modules.get(rendering.module_of(owner)))
                if origin == "own" and id(namespace.get(owner.__name__)) == id(owner):
                    self.add_root(namespace, owner.__name__, _first_use(owner))

    def _queue(self, function: "Any", depth: int) -> None:
        origin = frames.origin(function.__code__.co_filename)
        package = str(function.__globals__.get("__name__")).partition(".")[0]
        if origin == "own":
            self._own_queue.append((function.__code__, function.__globals__, 0))
        elif depth < _CALLS_DEEP[origin] and package not in NOT_FOLLOWED:
            self._other_queue.append((function.__code__, function.__globals__, depth + 1))
        for inner in (*closure(function).values(), function.__dict__.get("__wrapped__")):
            self._notice(inner, depth)

    def _expand(self, root: Root, depth: int) -> None:
        seen = set()
        for node in root.nodes:
            value = node.value
            if type(value) in ATOMS or value is ABSENT or id(value) in seen:
                continue
            seen.add(id(value))
            self._notice(value, depth)
            members = _members(value) if node.nesting < _MAX_NESTING else None
            room = min(_MAX_MEMBERS, _MAX_NODES_PER_ROOT - len(root.nodes), _MAX_NODES - self._nodes)
            if members is not None and len(members) <= room:
                node.is_expanded = True
                self._nodes += len(members)
                root.nodes += [Node(label, member, node, needs) for label, member, needs in members]
            else:
                for item in _first_items(value):
                    self._notice(item, depth)
                # Of an object that is too large to compare, a fork's copy of its random generator still matters.
                root.nodes += [
                    Node(label, member, node, needs)
                    for label, member, needs in members or ()
                    if rendering.generator_state(member) is not None
                ]


def full_name(namespace: "Namespace", name: str) -> str:
    module = str(namespace.get("__name__"))
    return name if module in ("__main__", "__mp_main__", "None") else "%s.%s" % (module, name)


def is_opaque(value: "Any") -> bool:
    """Whether what it holds is about processes themselves, or is looked at as a setting."""
    package = rendering.module_of(type(value)).partition(".")[0]
    is_of_processes = package in NOT_FOLLOWED and package not in ("concurrent", "threading", "tempfile")
    return is_of_processes or is_primitive(value)


def held_by_function(function: "Any") -> "Dict[str, Any]":
    """Returns its attributes, and for one of own code also its closure and its defaults."""
    is_own = frames.origin(function.__code__.co_filename) == "own"
    held = dict(closure(function) if is_own else {}, **function.__dict__)
    return dict(held, __defaults__=function.__defaults__) if is_own and function.__defaults__ else held


def is_primitive(value: "Any") -> bool:
    """One of multiprocessing's queues, locks, shared values or pipe ends."""
    modules = (rendering.module_of(kind).partition(".") for kind in type(value).__mro__)
    return any(
        name in _PRIMITIVE_MODULES and package.startswith(("multiprocess", "billiard"))
        for package, _, name in modules
    )


def _members(value: "Any") -> "Optional[List[Tuple[str, Any, Sequence[str]]]]":
    """The label of each, its value, and the names that code must mention to read it. None for a leaf."""
    kind, mapping = type(value), rendering.mapping_of(value)
    if mapping is not None:
        if len(mapping) > _MAX_MEMBERS:
            return None
        members: "List[Tuple[str, Any, Sequence[str]]]" = [
            ("[%s]" % rendering.render(key), item, ()) for key, item in list(mapping.items())
        ]
        return members + (_attribute_members(value) if kind not in rendering.MAPPINGS else [])
    cached = rendering.cached_results(value)
    if cached is not None:
        return _cached_members(value, cached)
    if kind is Function:
        return [("." + name, item, ()) for name, item in sorted(held_by_function(value).items())]
    if kind in (Method, type(len)):
        is_shared = value.__self__ is getattr(
            sys.modules.get("random"), "_inst", None
        )  # a fork seeds it anew
        return None if is_shared or type(value.__self__) is Module else [(".__self__", value.__self__, ())]
    if rendering.is_class(value):
        return _class_members(value) if rendering.origin_of(value) != "machinery" else None
    if rendering.module_of(kind) == "_csv":  # a reader or a writer is how code gets at the file
        import gc

        return [
            ("", getattr(held, "__self__", held), ())
            for held in gc.get_referents(value)
            if type(held) is not type
        ]
    if is_opaque(value) or rendering.is_leaf(value):
        return None
    return _attribute_members(value)


def _cached_members(
    function: "Any", results: "Dict[Any, Any]"
) -> "Optional[List[Tuple[str, Any, Sequence[str]]]]":
    """Own code often keeps its one connection or its settings this way. A large cache is only a cache."""
    inner = rendering.namespace_of(function).get("__wrapped__")
    is_own = type(inner) is Function and frames.origin(inner.__code__.co_filename) == "own"
    if not is_own or len(results) > _FIRST_ITEMS:
        return None
    calls = [(rendering.items_of(key) if type(key) is tuple else [key]) or () for key in results]
    return [
        ("(%s)" % ", ".join(map(rendering.render, call)), one, ())
        for call, one in zip(calls, results.values())
    ]


def _attribute_members(value: "Any") -> "List[Tuple[str, Any, Sequence[str]]]":
    is_own = rendering.origin_of(type(value)) == "own" or type(value).__name__.endswith("Namespace")
    found = sorted(rendering.attributes(value).items(), key=lambda pair: pair[0])
    return [("." + name, item, [name] if is_own else ()) for name, item in found]


def _class_members(kind: type) -> "List[Tuple[str, Any, Sequence[str]]]":
    """Without its own methods, which are the same in every process."""
    found: "Dict[str, Any]" = {}
    for base in reversed([base for base in kind.__mro__ if rendering.origin_of(base) != "machinery"]):
        for name, member in list(vars(base).items()):
            function = member.__func__ if type(member) in (staticmethod, classmethod) else member
            as_defined = type(function) is Function and function.__qualname__ == "%s.%s" % (
                base.__qualname__,
                name,
            )
            is_descriptor = type(member) is not Function and "__set__" in vars(type(member))
            if type(name) is str and not (as_defined or is_descriptor or name.startswith(("__", "_abc_"))):
                found[name] = function
    return [("." + name, found[name], [name]) for name in sorted(found)]


def _handed_parts(value: "Any") -> "List[Any]":
    kind = type(value)
    if kind is Method:
        return [value.__self__]
    if rendering.inherits(value, "functools", "partial"):
        return [value.func, value.args, value.keywords]
    if kind in ATOMS or kind is Function or rendering.is_class(value) or issubclass(kind, Module):
        return []
    if is_primitive(value) or rendering.inherits(value, "logging", "Logger"):
        return []
    held = [item for name, item in rendering.attributes(value).items() if name not in ("_config", "_popen")]
    return _first_items(value) + held[:_MAX_MEMBERS]


def _first_items(value: "Any") -> "List[Any]":
    mapping = rendering.mapping_of(value)
    items = mapping.values() if mapping is not None else rendering.items_of(value) or ()
    return [item for _, item in zip(range(_FIRST_ITEMS), items)]


def closure(function: "Any") -> "Dict[str, Any]":
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            found[name] = cell.cell_contents
        except ValueError:
            continue  # it has not been assigned yet
    return found


def _first_use(kind: type) -> "Optional[bytecode.Use]":
    """An instance reaches its class without naming it. Its first method stands for that."""
    method = next((member for member in list(vars(kind).values()) if type(member) is Function), None)
    return bytecode.Use(method.__code__, 0, kind.__name__, "load") if method else None
