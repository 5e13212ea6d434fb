"""multiprocessing's Pool and Manager."""

import sys

from ... import protocol
from .. import errors, hooks, journal, watch
from . import results, sites, tasks, timeouts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_pool(pool: "Any") -> None:
    hooks.wrap(pool.ExceptionWithTraceback, "__init__", tasks.failing_in_worker)
    hooks.wrap(pool.ApplyResult, "__init__", _giving)
    hooks.wrap(pool.IMapIterator, "__init__", _giving)
    for handle in (pool.ApplyResult, pool.MapResult, pool.IMapIterator, pool.IMapUnorderedIterator):
        hooks.wrap(handle, "_set", _storing)
    for name in ("terminate", "join"):
        hooks.wrap(pool.Pool, name, _ending)
    terminate = pool.Pool._terminate_pool.__func__
    pool.Pool._terminate_pool = classmethod(hooks.disguise(_terminating(terminate), terminate))
    timeouts.watch(pool.ApplyResult, "wait", lambda handle, _: not handle.ready())
    hooks.wrap(pool.ApplyResult, "get", tasks.fetching)
    hooks.wrap(pool.ApplyResult, "successful", _asking_for_success)
    if sys.hexversion < 0x03080000:
        handler = pool.Pool._handle_workers
        pool.Pool._handle_workers = staticmethod(hooks.disguise(_housekeeping(handler), handler))


def patch_billiard_errors(einfo: "Any") -> None:
    """Its pool, which is Celery's, sends a task's exception back in one of these."""

    def noting(original: "Any") -> "Any":
        def init(self: "Any", *args: "Any", **kwargs: "Any") -> None:
            if sys._getframe(1).f_code.co_name == "workloop":
                errors.record(sys.exc_info()[1], "raised", ["child", "task"])
            original(self, *args, **kwargs)

        return init

    hooks.wrap(einfo.ExceptionInfo, "__init__", noting)


def patch_managers(managers: "Any") -> None:
    hooks.wrap(managers.Server, "serve_forever", _housekeeping)
    sites.watch(managers.BaseManager)


def patch_util(util: "Any") -> None:
    made = set()

    def noting(original: "Any") -> "Any":
        def get_temp_dir() -> "Any":
            path = original()
            if path not in made:
                made.add(path)
                journal.record(protocol.MadeFolder(path=path))
            return path

        return get_temp_dir

    hooks.wrap(util, "get_temp_dir", noting)


def _giving(original: "Any") -> "Any":
    def init(self: "Any", *args: "Any", **kwargs: "Any") -> None:
        _note_task(self, sys._getframe(1))
        original(self, *args, **kwargs)

    return init


@hooks.contained("noting a task")
def _note_task(handle: "Any", caller: "Any") -> None:
    """The caller is the Pool's method, or MapResult's own __init__ below it."""
    given = (caller.f_back if caller.f_code.co_name == "__init__" else caller).f_locals
    pool = given.get("self")
    if "func" in given and type(pool).__name__ != "ThreadPool":
        handle._spawnlab_chunked = "iterable" in given and (
            caller.f_code.co_name == "__init__" or given["chunksize"] != 1
        )
        tasks.note_task(
            handle, pool, given["func"], given.get("iterable", (given.get("args"), given.get("kwds")))
        )


def _storing(original: "Any") -> "Any":
    def store(self: "Any", index: int, outcome: "Any") -> "Any":
        task = getattr(self, "_spawnlab_task", None)  # a ThreadPool's have none
        if task and not outcome[0]:
            results.raised(task, outcome[1])
        elif task and self._spawnlab_chunked:
            for value in outcome[1]:
                results.returned(task, value)
        elif task:
            results.returned(task, outcome[1])
        # An iterator raises when it comes to it, and has no callback.
        if not outcome[0] and not getattr(self, "_error_callback", True):
            tasks.record_stored(outcome[1], self)
        return original(self, index, outcome)

    return store


def _ending(original: "Any") -> "Any":
    def end(self: "Any") -> "Any":
        try:
            return original(self)
        except BaseException as error:
            hooks.hide_frame(error)
            raise
        finally:
            results.flush()  # the program may leave by os._exit

    return end


def _terminating(original: "Any") -> "Any":
    def terminate(*args: "Any") -> "Any":
        if args[-1]:  # the Pool's cache of unfinished tasks
            journal.record(protocol.TasksLeft())
        return original(*args)

    return terminate


def _asking_for_success(original: "Any") -> "Any":
    def successful(self: "Any") -> "Any":
        answer = original(self)
        if not answer:
            tasks.record_fetched(self._value)
        return answer

    return successful


def _housekeeping(original: "Any") -> "Any":
    def loop(*args: "Any", **kwargs: "Any") -> "Any":
        watch.declare_housekeeper()
        return original(*args, **kwargs)

    return loop
