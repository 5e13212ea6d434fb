"""concurrent.futures.ProcessPoolExecutor."""

import sys

from .. import errors, hooks
from . import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_executor(process: "Any") -> None:
    def setting(original: "Any") -> "Any":
        def set_exception(self: "Any", exception: BaseException) -> "Any":
            if sys._getframe(1).f_globals is vars(process):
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
    hooks.wrap(process._ExceptionWithTraceback, "__init__", tasks.failing_in_worker)
    hooks.wrap(process._WorkItem, "__init__", _giving)
    hooks.wrap(future, "set_exception", setting)
    hooks.wrap(future, "result", tasks.fetching)
    hooks.wrap(future, "exception", _asking_for_exception)


def _giving(original: "Any") -> "Any":
    def init(self: "Any", future: "Any", fn: "Any", args: "Any", kwargs: "Any") -> None:
        future._spawnlab_line = tasks.calling_line()
        original(self, future, fn, args, kwargs)

    return init


def _asking_for_exception(original: "Any") -> "Any":
    def exception(self: "Any", timeout: "Any" = None) -> "Any":
        error = original(self, timeout)
        if error is not None:
            tasks.record_fetched(error)
        return error

    return exception
