"""Patching modules as they are imported, and functions without leaving a trace."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict

_patches: "Dict[str, Callable[[Any], None]]" = {}


def after_import(name: str, patch: "Callable[[Any], None]") -> None:
    if not _patches:
        sys.meta_path.insert(0, _Finder())
    _patches[name] = patch
    if name in sys.modules:
        patch(sys.modules[name])


def wrap(owner: "Any", name: str, make: "Callable[[Any], Any]") -> None:
    """Replace `owner.name` with `make(original)`, if this version of the module has it."""
    original = vars(owner).get(name)
    if original is not None:
        setattr(owner, name, disguise(make(original), original))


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
        error.__traceback__ = error.__traceback__.tb_next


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
    def __init__(self, loader: "Any", patch: "Callable[[Any], None]") -> None:
        self._loader = loader
        self._patch = patch

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._patch(module)
