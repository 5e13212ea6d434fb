"""What the supervisor needs from inside a process to prove a hang and to show its stacks.

The watch thread runs always on Windows, which has no fork and no other view of a thread. Elsewhere it
starts only once a Pool is broken: that process has the Pool's threads already.
"""

import sys
from _thread import get_ident, start_new_thread
from time import process_time, sleep

from .. import protocol
from ..originals import os
from . import frames, hooks, journal
from .inspect import waits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TICK = 0.1
_main_thread = get_ident()
_started = _is_supervised = _reports_crashes = False


def install() -> None:
    global _is_supervised
    _is_supervised = True
    if os.name == "nt":
        hooks.after_import("multiprocessing.connection", _patch_connection)
        start()
        return
    import _signal  # type: ignore[import-not-found]
    import faulthandler

    # Ignored by default, so it is harmless to a process that has no probe.
    faulthandler.register(_signal.SIGURG, journal.open_for_append("stacks"))
    hooks.after_import("signal", _patch_signal)


def start() -> None:
    global _started
    if not _started:
        _started = True
        start_new_thread(_watch, ())


@hooks.contained("watching for a crash")
def begin_child() -> None:
    global _main_thread, _started
    import faulthandler

    # A fork keeps only the thread that called it.
    _main_thread = get_ident()
    _started = _started and os.name == "nt"
    if _is_supervised and (_reports_crashes or not faulthandler.is_enabled()) and not journal.is_limited():
        _report_crashes(faulthandler)


def _report_crashes(faulthandler: "Any") -> None:
    global _reports_crashes
    _reports_crashes = True
    faulthandler.enable(journal.open_for_append("crash-%d" % os.getpid()))


def declare_housekeeper() -> None:
    """This thread wakes by the clock, but only to look whether another thread has done something."""
    if os.path.islink("/proc/thread-self") and os.name != "nt":
        journal.record(protocol.Housekeeper(thread=int(os.readlink("/proc/thread-self").rpartition("/")[2])))


def _patch_connection(connection: "Any") -> None:
    """A connection made by address can lead outside the cell. On Linux the supervisor sees that itself."""

    def opening(original: "Any") -> "Any":
        def open_by_address(*args: "Any", **kwargs: "Any") -> "Any":
            caller = sys._getframe(1)
            if not frames.is_machinery(caller) or caller.f_code.co_name == "connect":
                journal.record(protocol.OpenedByAddress())
            return original(*args, **kwargs)

        return open_by_address

    hooks.wrap(connection, "Client", opening)
    hooks.wrap(connection.Listener, "__init__", opening)


def _patch_signal(signal: "Any") -> None:
    """An alarm can end a wait, even with no handler, and /proc does not show it."""

    def alarm(seconds: int) -> "Any":
        journal.record(protocol.Alarm(pending=bool(seconds)))
        return set_alarm(seconds)

    def setitimer(which: int, seconds: float, *interval: float) -> "Any":
        if which == signal.ITIMER_REAL:
            journal.record(protocol.Alarm(pending=bool(seconds)))
        return set_timer(which, seconds, *interval)

    set_alarm, set_timer = signal.alarm, signal.setitimer
    hooks.wrap(signal, "alarm", lambda _: alarm)
    hooks.wrap(signal, "setitimer", lambda _: setitimer)


@hooks.contained("watching for a hang")
def _watch() -> None:
    declare_housekeeper()
    before, answered = None, 0
    while True:
        sleep(_TICK)
        before = _look(before)
        if os.access(journal.folder + os.sep + protocol.STACKS_WANTED % answered, os.F_OK):
            answered += 1
            threads = [
                protocol.Thread(is_main=ident == _main_thread, frames=list(map(frames.place_of, stack)))
                for ident, stack in _threads()
            ]
            journal.record(protocol.StacksSent(threads=threads))


def _threads() -> "Any":
    return [
        (ident, frames.stack(top)) for ident, top in sys._current_frames().items() if ident != get_ident()
    ]


def _look(before: "Any") -> "Any":
    """Reports for as long as the process waits, so that silence never counts as waiting."""
    threads = [(ident, stack) for ident, stack in _threads() if stack]
    kinds = {ident: waits.classify(stack) for ident, stack in threads}
    places = {
        ident: (id(stack[-1]), stack[-1].f_lasti)
        for ident, stack in threads
        if kinds[ident] != waits.HOUSEKEEPING
    }
    now = (places, process_time())
    if before is None:
        return now
    # The watch thread's own work can be charged one clock tick, which is 15.6 ms on Windows.
    idle = all(kinds.values()) and places == before[0] and now[1] - before[1] < 0.02
    on_pool = kinds.get(_main_thread) == waits.POOL and places[_main_thread] == before[0].get(_main_thread)
    if idle or on_pool:
        journal.record(
            protocol.Waiting(idle=idle, on_pool=on_pool, certain=waits.THREAD not in kinds.values())
        )
    return now
