"""concurrent.futures.ProcessPoolExecutor."""

import sys

from .. import errors, hooks
from . import results, sites, tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_executor(process: "Any") -> None:
    def setting(original: "Any") -> "Any":
        def set_exception(self: "Any", exception: BaseException) -> "Any":
            if sys._getframe(1).f_globals is vars(process):
                results.raised(getattr(self, "_spawnlab_task", "a task"), exception)
                tasks.record_stored(exception, self)
            return original(self, exception)

        return set_exception

    def critical(*args: "Any", **kwargs: "Any") -> None:
        # A worker whose initializer fails logs that, and exits with status 0.
        if sys._getframe(1).f_code.co_name == "_process_worker":
            errors.record(sys.exc_info()[1], "uncaught", ["child"])
        type(logger).critical(logger, *args, **kwargs)

    future, logger = process._base.Future, process._base.LOGGER
    logger.critical = critical
    sites.watch(process.ProcessPoolExecutor)
    hooks.wrap(process._ExceptionWithTraceback, "__init__", tasks.failing_in_worker)
    hooks.wrap(process._WorkItem, "__init__", _giving)
    hooks.wrap(future, "set_result", _setting_result)
    hooks.wrap(future, "set_exception", setting)
    hooks.wrap(future, "result", tasks.fetching)
    hooks.wrap(future, "exception", _asking_for_exception)


def patch_loky(process: "Any") -> None:
    """Its executor is a copy of the standard one, as joblib ships it or on its own."""
    hooks.wrap(process._ExceptionWithTraceback, "__init__", _failing_in_loky)
    sites.watch(process.ProcessPoolExecutor)
    hooks.wrap(process._WorkItem, "__init__", _giving)


def _failing_in_loky(original: "Any") -> "Any":
    def init(self: "Any", exc: BaseException, *args: "Any") -> None:
        errors.record(exc, "raised", ["child", "task"])
        original(self, exc, *args)

    return init


def _giving(original: "Any") -> "Any":
    def init(self: "Any", future: "Any", fn: "Any", args: "Any", kwargs: "Any") -> None:
        _note_task(future, sys._getframe(1).f_locals.get("self"), fn, (args, kwargs))
        original(self, future, fn, args, kwargs)

    return init


@hooks.contained("noting a task")
def _note_task(future: "Any", executor: "Any", function: "Any", arguments: "Any") -> None:
    is_partial = type(function).__name__ == "partial"
    future._spawnlab_chunked = is_partial and getattr(function.func, "__name__", "") == "_process_chunk"
    tasks.note_task(future, executor, function, arguments)


def _setting_result(original: "Any") -> "Any":
    def set_result(self: "Any", result: "Any") -> "Any":
        task = getattr(self, "_spawnlab_task", None)  # the futures of threads have none
        for value in () if not task else result if self._spawnlab_chunked else [result]:
            results.returned(task or "", value)
        return original(self, result)

    return set_result


def _asking_for_exception(original: "Any") -> "Any":
    def exception(self: "Any", timeout: "Any" = None) -> "Any":
        error = original(self, timeout)
        if error is not None:
            tasks.record_fetched(error)
        return error

    return exception
