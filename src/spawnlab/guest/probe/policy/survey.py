"""Goes on past a failed hand-off by forking that one process, so that one run meets every such failure."""

from importlib import import_module

from ...originals import os
from .. import errors
from . import controls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_IS_ON = controls.NAME == "survey" and hasattr(os, "fork")
last_unpicklable: "Any" = None  # the id of the error


def can_bypass(error: Exception) -> bool:
    return _IS_ON and id(error) == last_unpicklable


def start_by_fork(process: "Any", start: "Callable[[Any], Any]", error: Exception) -> "Any":
    errors.record(error, "bypassed")
    library = next(kind for kind in type(process).__mro__ if kind.__name__ == "BaseProcess").__module__
    process._Popen = import_module(library.rpartition(".")[0] + ".popen_fork").Popen
    try:
        return start(process)
    finally:
        del process._Popen
