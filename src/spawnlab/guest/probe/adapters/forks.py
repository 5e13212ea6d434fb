"""A direct os.fork(), as a server such as gunicorn makes. It needs Python 3.7."""

import atexit
import sys

from ... import origins, protocol
from ...originals import os, real_os
from .. import frames, hooks, inheritance, journal, testing, watch
from . import sites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_FORKS = 100  # that are followed, of one process
# These are followed through their own adapters, or go on to run another program.
_NOT_DIRECT = frozenset(("multiprocessing", *origins.COPIES_OF_MULTIPROCESSING, "subprocess", "loky", "pty"))
_forks = 0
_is_direct = False


def install() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)


def _before() -> None:
    global _is_direct, _forks
    caller = sys._getframe().f_back
    module = str(caller.f_globals.get("__name__")) if caller else "subprocess"
    _is_direct = _NOT_DIRECT.isdisjoint(module.split(".")) and _forks < _MAX_FORKS
    testing.touched = True
    if _is_direct:
        _forks += 1
        _prepare()


@hooks.contained("looking at what a fork will share")
def _prepare() -> None:
    if _forks == 1:
        hooks.wrap(real_os, "waitpid", _waiting)
        hooks.wrap(real_os, "wait", _waiting)
    sites.record(sys._getframe())
    inheritance.before_fork(None)


def _in_parent() -> None:
    if _is_direct:
        inheritance.after_start()


@hooks.contained("recording a fork")
def _in_child() -> None:
    if not _is_direct:
        return
    journal.record(
        protocol.Started(
            child=os.getpid(),
            name="the forked process",
            method="fork",
            purpose="fork",
            place=frames.innermost(sys._getframe(), "own", "dependency"),
            site=frames.innermost(sys._getframe(), "own"),
            test=testing.current(),
        )
    )
    watch.begin_child()
    journal.record(protocol.Running())
    inheritance.begin_child(None, is_forked=True)
    hooks.wrap(real_os, "_exit", _exiting)
    atexit.register(inheritance.review, False)


def _exiting(original: "Any") -> "Any":
    def exit_at_once(status: int) -> "Any":
        inheritance.review(is_last=True)
        return original(status)

    return exit_at_once


def _waiting(original: "Any") -> "Any":
    def wait(*args: "Any") -> "Any":
        try:
            pid, status = original(*args)
        except BaseException as error:
            hooks.hide_frame(error)
            raise
        has_ended = pid and (os.WIFSIGNALED(status) or os.WIFEXITED(status))
        if has_ended and _NOT_DIRECT.isdisjoint(str(sys._getframe(1).f_globals.get("__name__")).split(".")):
            code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
            journal.record(protocol.Exited(child=pid, code=code))
            journal.record(protocol.StatusRead(child=pid))
        return pid, status

    return wait
