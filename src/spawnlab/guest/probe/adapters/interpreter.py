"""The places where the interpreter reports uncaught exceptions, and the limits that would silence the probe."""

import atexit
import sys

from ... import protocol
from .. import errors, frames, hooks, inheritance, journal, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_excepthook_ran = False


def patch_sys() -> None:
    def excepthook(original: "Any") -> "Any":
        def hook(kind: "Any", error: BaseException, traceback: "Any") -> None:
            global _excepthook_ran
            _excepthook_ran = True
            errors.record(error, "uncaught")
            original(kind, error, traceback)

        return hook

    def unraisablehook(original: "Any") -> "Any":
        def hook(report: "Any") -> None:
            errors.record(report.exc_value, "ignored")
            original(report)

        return hook

    hooks.wrap(sys, "excepthook", excepthook)
    if sys.hexversion >= 0x03080000:
        hooks.wrap(sys, "unraisablehook", unraisablehook)
    atexit.register(_record_last_error)


def patch_threading(threading: "Any") -> None:
    """Hooks beneath threading.excepthook, which pytest and others replace and Python 3.7 lacks."""

    def reporting(original: "Any") -> "Any":
        def report(*args: "Any") -> "Any":
            error = sys.exc_info()[1]
            errors.record(error, "raised" if _has_own_hook(threading) else "thread")
            if error and any(
                frame.f_code.co_name == "_handle_results" for frame, _ in errors.traceback(error)
            ):
                journal.record(protocol.ResultThreadDied())
                watch.start()
            return original(*args)

        return report

    if sys.hexversion >= 0x03080000:
        hooks.wrap(threading, "_make_invoke_excepthook", lambda make: lambda: reporting(make()))
    else:
        hooks.wrap(threading, "_format_exc", reporting)


def _has_own_hook(threading: "Any") -> bool:
    """Returns whether the program deals with its threads' errors itself. A test runner's hook only reports them."""
    code = inheritance.code_of(getattr(threading, "excepthook", None))
    return hasattr(code, "co_filename") and frames.origin(code.co_filename) == "own"


def patch_resource(resource: "Any") -> None:
    def limiting(original: "Any") -> "Any":
        def setrlimit(kind: int, limits: "Any") -> "Any":
            prepare(kind, limits)
            return original(kind, limits)

        return setrlimit

    @hooks.contained("preparing for a resource limit")
    def prepare(kind: int, limits: "Any") -> None:
        needed = {resource.RLIMIT_FSIZE: 2**30, resource.RLIMIT_NOFILE: 16}.get(kind, 0)
        if isinstance(limits, (tuple, list)) and any(limit in range(needed) for limit in limits[:1]):
            journal.switch_to_memory()

    if hasattr(resource, "RLIMIT_FSIZE"):  # a program may have a module of this name
        hooks.wrap(resource, "setrlimit", limiting)


def _record_last_error() -> None:
    """For programs that replace sys.excepthook. pytest and IPython set last_value for errors that they caught."""
    if not _excepthook_ran and not {"_pytest.runner", "IPython"}.intersection(sys.modules):
        errors.record(getattr(sys, "last_value", None), "uncaught")
