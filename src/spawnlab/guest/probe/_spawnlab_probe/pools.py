"""Follows a task's error from the worker to the parent, and notes whether anyone looked at it."""

import sys

from . import errors, hooks, journal, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_collected = False


def patch_pool(pool: "Any") -> None:
    if not hasattr(pool, "ExceptionWithTraceback"):
        return  # billiard's pool is its own design
    hooks.wrap(pool.ExceptionWithTraceback, "__init__", _task_failed)
    hooks.wrap(pool.ApplyResult, "_set", _storing)
    hooks.wrap(pool.MapResult, "_set", _storing)
    hooks.wrap(pool.ApplyResult, "get", _collecting)
    hooks.wrap(pool.ApplyResult, "successful", lambda original: _inspecting(original, True))
    if sys.hexversion < 0x03080000:
        handler = pool.Pool._handle_workers
        pool.Pool._handle_workers = staticmethod(hooks.disguise(_housekeeping(handler), handler))


def patch_managers(managers: "Any") -> None:
    hooks.wrap(managers.Server, "serve_forever", _housekeeping)


def patch_executor(process: "Any") -> None:
    def setting(original: "Any") -> "Any":
        def set_exception(self: "Any", exception: BaseException) -> "Any":
            if sys._getframe(1).f_globals is vars(process):
                errors.record(exception, "stored")
            return original(self, exception)

        return set_exception

    def critical(*args: "Any", **kwargs: "Any") -> None:
        # A worker whose initializer fails logs that, and exits with status 0.
        if sys._getframe(1).f_code.co_name == "_process_worker":
            errors.record(sys.exc_info()[1], "uncaught", ["child"])
        type(logger).critical(logger, *args, **kwargs)

    future, logger = process._base.Future, process._base.LOGGER
    logger.critical = critical
    hooks.wrap(process._ExceptionWithTraceback, "__init__", _task_failed)
    hooks.wrap(future, "set_exception", setting)
    hooks.wrap(future, "result", _collecting)
    hooks.wrap(future, "exception", lambda original: _inspecting(original, None))


def _note_collected() -> None:
    global _collected
    if not _collected:
        _collected = True
        journal.record("collected")


def _task_failed(original: "Any") -> "Any":
    def init(self: "Any", exc: BaseException, tb: "Any") -> None:
        errors.record(exc, "raised", ["child", "task"])
        original(self, exc, tb)

    return init


def _storing(original: "Any") -> "Any":
    def store(self: "Any", index: int, outcome: "Any") -> "Any":
        if not outcome[0] and not self._error_callback:
            errors.record(outcome[1], "stored")
        return original(self, index, outcome)

    return store


def _collecting(original: "Any") -> "Any":
    def collect(self: "Any", timeout: "Any" = None) -> "Any":
        try:
            return original(self, timeout)
        except BaseException as error:
            hooks.hide_frame(error)
            _note_collected()
            del self  # as Future.result does, to break the cycle through the traceback
            raise

    return collect


def _inspecting(original: "Any", when_well: "Any") -> "Any":
    def inspect(*args: "Any", **kwargs: "Any") -> "Any":
        answer = original(*args, **kwargs)
        if answer is not when_well:
            _note_collected()
        return answer

    return inspect


def _housekeeping(original: "Any") -> "Any":
    def loop(*args: "Any", **kwargs: "Any") -> "Any":
        watch.declare_housekeeper()
        return original(*args, **kwargs)

    return loop
