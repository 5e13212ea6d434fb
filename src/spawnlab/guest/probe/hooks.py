"""Patching modules as they are imported, and functions without leaving a trace."""

import sys

from . import cpython, journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, List, Optional, ParamSpec, TypeVar

    P = ParamSpec("P")
    T = TypeVar("T")

_patches: "Dict[str, List[Callable[[Any], None]]]" = {}


def contained(doing: str) -> "Callable[[Callable[P, T]], Callable[P, Optional[T]]]":
    """For the probe's own work: an exception in it becomes a fault, and never reaches the program."""

    def decorate(function: "Callable[P, T]") -> "Callable[P, Optional[T]]":
        def attempt(*args: "P.args", **kwargs: "P.kwargs") -> "Optional[T]":
            try:
                return function(*args, **kwargs)
            except Exception:
                journal.fault(doing)
                return None

        return attempt

    return decorate


def after_import(name: str, *patches: "Callable[[Any], None]") -> None:
    if not _patches:
        sys.meta_path.insert(0, _Finder())
    _patches.setdefault(name, []).extend(patches)
    if name in sys.modules:
        _apply(sys.modules[name], list(patches))


def wrap(owner: "Any", name: str, make: "Callable[[Any], Any]", optional: bool = False) -> None:
    """Replaces `owner.name` with `make(original)`. `optional` is for what only some versions have."""
    original = vars(owner).get(name)
    if original is not None:
        wrapper = disguise(make(original), original)
        if type(owner) is type(
            sys
        ):  # os.kill calls itself posix.kill, and pickle would find the original there
            wrapper.__module__ = owner.__name__
        setattr(owner, name, wrapper)
    elif not optional:
        journal.fault("setting a hook", "%s has no %s" % (owner.__name__, name))


def disguise(wrapper: "Any", original: "Any") -> "Any":
    """Takes the original's name, so that the wrapper pickles and introspects as it did."""
    for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
        if hasattr(original, attribute):
            setattr(wrapper, attribute, getattr(original, attribute))
    wrapper.__wrapped__ = original
    return wrapper


def hide_frame(error: BaseException) -> None:
    """Drops the caller's frame from the traceback. A bare `raise` honours this from Python 3.11."""
    if error.__traceback__ is not None:
        BaseException.with_traceback(error, error.__traceback__.tb_next)  # its class may forbid assignment


def _apply(module: "Any", patches: "List[Callable[[Any], None]]") -> None:
    for name in cpython.missing_from(module):
        journal.fault("setting a hook", "%s has no %s" % (module.__name__, name))
    for patch in patches:
        contained("patching " + module.__name__)(patch)(module)


class _Finder:
    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in _patches:
            return None
        finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        for finder in finders:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec.loader, _patches[name])  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    def __init__(self, loader: "Any", patches: "List[Callable[[Any], None]]") -> None:
        self._loader = loader
        self._patches = patches

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _apply(module, self._patches)
