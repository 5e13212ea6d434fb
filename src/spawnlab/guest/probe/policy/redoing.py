"""Does in a forked child what a fresh child's start does: running module-level code, and unpickling the hand-off."""

import sys

from ... import protocol
from ...originals import open_file
from .. import frames
from ..inspect import reach, rendering, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, List, Optional, Sequence

_OF_THE_START = ("_config", "_popen", "run")  # attributes of a Process that are not the program's
is_under_way = False
_parsed: "Dict[str, List[Any]]" = {}


class as_a_child:
    """While module-level code runs again, it must see a child process, and must not start another."""

    def __init__(self, process: "Any") -> None:
        self._process = process

    def __enter__(self) -> None:
        global is_under_way
        is_under_way = True
        vars(sys.modules[_library_of(self._process) + ".process"])["_current_process"] = self._process

    def __exit__(self, *_: "Any") -> None:
        global is_under_way
        is_under_way = False


def guard_lines(file: str) -> "List[int]":
    from ...main_guard import is_main_guard

    return [statement.lineno for statement in _statements(file) if is_main_guard(statement)]


def make_anew(namespace: "Dict[str, Any]", name: str) -> None:
    """Runs again the top-level statements of own code that make this variable, in whichever module has them."""
    import ast

    old = namespace.get(name)
    modules = [vars(sys.modules[module]) for module in state.own_modules()]
    holders = [held for held in modules if name in held and held[name] is old]
    for held in holders:
        statements = [one for one in _statements(held["__file__"]) if _makes(one, name)]
        if statements:
            module = ast.parse("")
            module.body = statements
            exec(compile(module, held["__file__"], "exec"), held)
            for other in holders:
                other[name] = held[name]
            return


def import_main() -> None:
    """Runs the main module again for its effects alone. The child goes on with its parent's."""
    import runpy

    main = sys.modules["__main__"]
    name, file = getattr(getattr(main, "__spec__", None), "name", None), getattr(main, "__file__", None)
    if name and name.rpartition(".")[2] != "__main__":
        runpy.run_module(name, run_name="__mp_main__")
    elif file and not name:
        runpy.run_path(file, run_name="__mp_main__")


def start_helpers(subjects: "Sequence[str]") -> None:
    from importlib import import_module

    tracker = "resource_tracker" if sys.hexversion >= 0x03080000 else "semaphore_tracker"
    for subject, module in ((protocol.RESOURCE_TRACKER, tracker), (protocol.FORK_SERVER, "forkserver")):
        if subject in subjects and not getattr(sys.modules["multiprocessing"].current_process(), "_identity"):  # noqa: B009
            import_module("multiprocessing." + module).ensure_running()


def pickled(process: "Any") -> "Optional[Callable[[], None]]":
    """Pickles what a process was given, and returns what replaces that by the copy. Locks and pipes stay."""
    import io

    base = sys.modules[_library_of(process) + ".reduction"].ForkingPickler
    kept: "List[Any]" = []

    class Pickler(base):  # type: ignore[misc, valid-type]
        def persistent_id(self, value: "Any") -> "Optional[int]":
            is_special = value is process or reach.is_primitive(value) or type(value) in base._extra_reducers
            if (
                not is_special
                or type(value) is rendering.Method
                or rendering.inherits(value, "functools", "partial")
            ):
                return None
            kept.append(value)
            return len(kept) - 1

    class Unpickler(sys.modules["pickle"].Unpickler):  # type: ignore[misc]
        def persistent_load(self, number: int) -> "Any":
            return kept[number]

    data = io.BytesIO()
    try:
        Pickler(data).dump(
            {name: value for name, value in vars(process).items() if name not in _OF_THE_START}
        )
    except Exception:
        return None  # then no fresh child was ever started with it, and this one stays as it is
    data.seek(0)
    return lambda: vars(process).update(Unpickler(data).load())


def _library_of(process: "Any") -> str:
    base = next(kind for kind in type(process).__mro__ if kind.__name__ == "BaseProcess")
    return base.__module__.rpartition(".")[0]


def _statements(file: str) -> "List[Any]":
    import ast

    if file not in _parsed:
        _parsed[file] = []
        if file.endswith(".py") and frames.origin(file) == "own":
            with open_file(file, "rb") as source:
                _parsed[file] = ast.parse(source.read(), file).body
    return _parsed[file]


def _makes(statement: "Any", name: str) -> bool:
    """Whether it binds the name, or sets up what the name holds, as `DB.execute(...)` does."""
    import ast

    from ...main_guard import is_main_test

    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return statement.name == name and not isinstance(statement, ast.ClassDef)
    if any(is_main_test(node) for node in ast.walk(statement)):
        return False
    for node in ast.walk(statement):
        subject = node.value if isinstance(node, ast.Expr) else node
        if subject is not node or isinstance(getattr(node, "ctx", None), ast.Store):
            while isinstance(subject, (ast.Attribute, ast.Subscript, ast.Call)):
                subject = subject.func if isinstance(subject, ast.Call) else subject.value
            if getattr(subject, "id", None) == name:
                return True
    return False
