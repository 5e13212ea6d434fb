"""The Reset control: makes a forked child like a fresh one, in the respects that the subjects name.

A subject is a variable or a setting, which is put back as the import left it; a descriptor, which is closed; or one
of the other things that a fresh child's start does, which protocol.py lists.
"""

import sys

from ... import protocol
from ...originals import os
from .. import frames, hooks, journal
from ..inspect import reach, rendering, snapshots, tracing
from . import controls, redoing, saving

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

_SUBJECTS = controls.SUBJECTS
_IS_EVERYTHING = protocol.EVERYTHING in _SUBJECTS
# What these hold is about the run itself, and no child could do without it.
_LEFT_ALONE = reach.NOT_FOLLOWED.union(
    ("sys", "pluggy", "xdist", "execnet", "coverage", "pytest_cov", "encodings", "weakref", "sitecustomize"),
    ("_frozen_importlib", "_frozen_importlib_external", "zipimport", "linecache", "selectors", "spawnlab"),
)
_snapshots: "Dict[int, snapshots.Snapshot]" = {}  # by the id of the module
_copied: "Set[int]" = set()
_settings: "Dict[str, Callable[[], Any]]" = {}  # what puts each back
_environment: "Optional[snapshots.Members]" = None
_imports_under_way: "List[str]" = []
_replaced: "List[Any]" = []  # kept alive, so that no finalizer runs


def install() -> None:
    tracing.main_line_listeners.append(_at_a_line_of_main)
    hooks.wrap(sys.modules["_frozen_importlib"], "_find_and_load", _importing)
    _take_snapshots(anew=True)


def variables() -> "Iterator[Tuple[Dict[str, Any], str]]":
    """Yields the namespace and the name of each variable that is a subject."""
    for snapshot in () if _IS_EVERYTHING else list(_snapshots.values()):
        for name in snapshot.variables():
            yield snapshot.namespace, name


def before_start() -> None:
    global _environment
    if redoing.is_under_way:
        raise RuntimeError("a process was started by what the control ran again")
    # A fork server keeps the environment of the first start.
    _environment = _environment or snapshots.items("os.environ", os.environ)
    redoing.start_helpers(_SUBJECTS)


def begin_child(process: "Any") -> None:
    """What the program's own code raises here ends the child, as it would a fresh one."""
    sys.settrace(None)
    rebuild = redoing.pickled(process) if protocol.HAND_OFF in _SUBJECTS else None
    for number in range(3, 4096) if any(one.startswith("descriptor ") for one in _SUBJECTS) else ():
        if protocol.DESCRIPTOR % number in _SUBJECTS:
            os.closerange(number, number + 1)
    unchanged = _put_back() or []
    with redoing.as_a_child(process):
        for namespace, name in unchanged:
            redoing.make_anew(namespace, name)
        if protocol.MAIN_MODULE in _SUBJECTS:
            redoing.import_main()
    if rebuild:
        rebuild()


@hooks.contained("putting variables back")
def _put_back() -> "List[Tuple[Dict[str, Any], str]]":
    """Undoes the changes to the subjects, and returns those that show none: an import may make them anew.

    Told to reset everything, it goes on to report which of the changed variables the child's code mentions.
    """
    changes = list(_environment.changes()) if _environment and not _IS_EVERYTHING else []
    unchanged, by_word = [], {}  # type: List[Tuple[Dict[str, Any], str]], Dict[str, Set[str]]
    for snapshot in list(_snapshots.values()):
        for name in snapshot.variables():
            own = [change for change in snapshot.changes(name) if _is_a_subject(change[0])]
            changes += own
            _replaced.append(snapshot.namespace.get(name))
            if not own and snapshot.path(name) in _SUBJECTS:
                unchanged.append((snapshot.namespace, name))
            for word in {name, *(path.rpartition(".")[2] for path, _ in own)} if own else ():
                by_word.setdefault(word, set()).add(snapshot.path(name))
    for path, undo in changes:
        if _is_a_subject(path):
            undo()
    for name, put_back in _settings.items():
        if name in _SUBJECTS:
            put_back()
    if _IS_EVERYTHING:
        sys.settrace(_reporting_uses(by_word))
    return unchanged


def _reporting_uses(by_word: "Dict[str, Set[str]]") -> "Any":
    """Returns a trace function that names the variables which the child's code mentions. Only those can matter."""
    known: "Set[Any]" = set()

    def call(frame: "FrameType", event: str, _: "Any") -> None:
        code = frame.f_code
        if code not in known and not str(frame.f_globals.get("__name__")).startswith("_spawnlab"):
            known.add(code)
            for word in (*code.co_names, *code.co_freevars, *code.co_consts):
                for variable in by_word.pop(word, ()) if type(word) is str else ():
                    journal.record(protocol.WasReset(variable=variable))

    return call


def _is_a_subject(path: str) -> bool:
    """Whether it is one, is inside one, or holds one."""
    return _IS_EVERYTHING or any(_is_within(path, one) or _is_within(one, path) for one in _SUBJECTS)


def _is_within(path: str, outer: str) -> bool:
    return path.startswith(outer) and path[len(outer) : len(outer) + 1] in ("", ".", "[", "(")


@hooks.contained("copying what the imports left")
def _take_snapshots(anew: bool) -> None:
    if anew:
        _snapshots.clear()
        _copied.clear()
        _settings.update(saving.saved(_SUBJECTS))
    # The main module comes last, so that an object goes by its name in the module that made it.
    for name, module in sorted(sys.modules.items(), key=lambda pair: pair[0] == "__main__"):
        namespace = rendering.namespace_of(module)
        is_ready = name not in _imports_under_way and (anew or name != "__main__")
        if id(module) not in _snapshots and is_ready and _may_hold_a_subject(namespace):
            _snapshots[id(module)] = snapshots.Snapshot(namespace, _is_a_subject, _copied)


def _may_hold_a_subject(namespace: "Dict[str, Any]") -> bool:
    name = str(namespace.get("__name__"))
    if name == "__main__":
        return "__file__" in namespace and frames.origin(namespace["__file__"]) == "own"
    if _IS_EVERYTHING:
        return name.partition(".")[0] not in _LEFT_ALONE
    return any(subject.startswith(name + ".") for subject in _SUBJECTS)


def _at_a_line_of_main(frame: "FrameType") -> None:
    """A fresh child has all that the main module did before its guard, to other modules too."""
    if frame.f_lineno in redoing.guard_lines(frame.f_code.co_filename):
        _take_snapshots(anew=True)


def _importing(original: "Any") -> "Any":
    def find_and_load(name: str, *arguments: "Any") -> "Any":
        # One import of a fresh child brings along all that the module imports. It never imports pytest's conftest.
        is_counted = name not in sys.modules and name.rpartition(".")[2] != "conftest"
        if not is_counted:
            return original(name, *arguments)
        _imports_under_way.append(name)
        try:
            return original(name, *arguments)
        finally:
            _imports_under_way.remove(name)
            if not _imports_under_way:
                _take_snapshots(anew=False)

    return find_and_load
