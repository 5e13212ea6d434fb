"""multiprocessing's Pool and Manager."""

import sys

from .. import hooks, watch
from . import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def patch_pool(pool: "Any") -> None:
    hooks.wrap(pool.ExceptionWithTraceback, "__init__", tasks.failing_in_worker)
    hooks.wrap(pool.ApplyResult, "__init__", _giving)
    hooks.wrap(pool.ApplyResult, "_set", _storing)
    hooks.wrap(pool.MapResult, "_set", _storing)
    hooks.wrap(pool.ApplyResult, "get", tasks.fetching)
    hooks.wrap(pool.ApplyResult, "successful", _asking_for_success)
    if sys.hexversion < 0x03080000:
        handler = pool.Pool._handle_workers
        pool.Pool._handle_workers = staticmethod(hooks.disguise(_housekeeping(handler), handler))


def patch_managers(managers: "Any") -> None:
    hooks.wrap(managers.Server, "serve_forever", _housekeeping)


def _giving(original: "Any") -> "Any":
    def init(self: "Any", *args: "Any", **kwargs: "Any") -> None:
        self._spawnlab_line = tasks.calling_line()
        original(self, *args, **kwargs)

    return init


def _storing(original: "Any") -> "Any":
    def store(self: "Any", index: int, outcome: "Any") -> "Any":
        if not outcome[0] and not self._error_callback:
            tasks.record_stored(outcome[1], self)
        return original(self, index, outcome)

    return store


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
