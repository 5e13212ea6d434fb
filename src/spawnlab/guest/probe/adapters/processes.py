"""Records how multiprocessing's processes start and end."""

import sys

from ... import protocol
from ...originals import os, real_os
from .. import errors, frames, hooks, inheritance, journal, testing, watch
from ..inspect import naming
from ..policy import controls, delays, following, survey
from . import imports, pickling, results, sites

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List, Set

_ENDING_SIGNALS = (1, 2, 3, 9, 15)  # HUP, INT, QUIT, KILL, TERM
_BILLIARD_RECYCLED = 155  # how its workers exit after their last task
_BILLIARD_STATUSES = "billiard-statuses"
_statuses_read: "Set[int]" = set()
_watches_signals = False
_libraries: "List[Any]" = []


def patch_process(process: "Any") -> None:
    global _watches_signals
    base = process.BaseProcess
    _libraries.append(process)
    sites.watch(base)
    hooks.wrap(base, "start", _start)
    hooks.wrap(base, "_bootstrap", _bootstrap)
    if sys.hexversion < 0x03080000:
        # These are often called from __del__, and there is no sys.unraisablehook yet.
        for name in ("terminate", "kill", "join"):
            hooks.wrap(base, name, lambda original: errors.observed(original, "ignored"), name == "kill")
    base.exitcode = property(_exitcode(base.exitcode.fget), doc=base.exitcode.__doc__)
    if not _watches_signals:
        _watches_signals = True
        hooks.wrap(real_os, "kill", _kill)
        hooks.wrap(real_os, "killpg", _kill, optional=os.name == "nt")


@hooks.contained("looking for running children")
def any_is_running() -> bool:
    """Workers and Managers aside, whose use shows in the messages that they get. It reaps no child."""
    for library in _libraries:
        for child in list(library._children):
            popen = child._popen
            if popen and popen.returncode is None and not getattr(popen, "_spawnlab_serves", False):
                connection = __import__(library.__package__ + ".connection", fromlist=["_"])
                if not connection.wait([popen.sentinel], 0):
                    return True
    return False


def patch_billiard_pool(pool: "Any") -> None:
    """Its workers leave by os._exit, and its fork server then reports 255 for each, however it ended."""

    def telling(original: "Any") -> "Any":
        def leave(self: "Any", pid: int, exitcode: "Any", exc: "Any" = None) -> "Any":
            status = int(exc is not None) if exitcode is None else exitcode
            if type(status) is int:
                journal.append(_BILLIARD_STATUSES, "%d %d\n" % (os.getpid(), status))
            return original(self, pid, exitcode, exc)

        return leave

    hooks.wrap(pool.Worker, "_do_exit", telling, optional=True)


def _own_status(pid: int, reported: int) -> int:
    told = dict(line.split() for line in journal.read(_BILLIARD_STATUSES) if line)
    return int(told.get(str(pid), reported))


def patch_launcher(module: "Any") -> None:
    def collecting(original: "Any") -> "Any":
        def collect(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            known = self.returncode
            code = original(self, *args, **kwargs)
            if known is None and code is not None:
                is_lost = code == 255 and module.__name__ == "billiard.popen_forkserver"
                status = _own_status(self.pid, code) if is_lost else code
                recycled = status == _BILLIARD_RECYCLED and module.__name__.startswith("billiard")
                journal.record(protocol.Exited(child=self.pid, code=0 if recycled else status))
                if code:
                    inheritance.child_may_have_failed()
                if code and any(f.f_code.co_name == "_handle_workers" for f in frames.stack(sys._getframe())):
                    watch.start()  # a Pool is about to replace a worker that died
            return code

        return collect

    def terminating(original: "Any") -> "Any":
        def terminate(self: "Any") -> None:
            if self.poll() is None:
                journal.record(protocol.Signalled(child=self.pid))
            original(self)

        return terminate

    if os.name == "nt":
        hooks.wrap(module.Popen, "wait", collecting)
        hooks.wrap(module.Popen, "terminate", terminating)
        hooks.wrap(module.Popen, "kill", terminating, optional=True)
    else:
        hooks.wrap(module.Popen, "poll", collecting)


def patch_billiard_spawn(spawn: "Any") -> None:
    """In a Windows venv, multiprocessing starts the real Python, but billiard starts its launcher."""

    def noting(original: "Any") -> "Any":
        def spawn_main(*args: "Any", **kwargs: "Any") -> "Any":
            if kwargs.get("parent_pid") not in (None, os.getppid()):
                journal.record(protocol.Relaunched(launcher=os.getppid()))
            return original(*args, **kwargs)

        return spawn_main

    hooks.wrap(spawn, "spawn_main", noting)


def patch_psutil(psutil: "Any") -> None:
    """On Windows it ends a process without os.kill."""

    def ending(original: "Any") -> "Any":
        def end(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            journal.record(protocol.Signalled(child=self.pid))
            return original(self, *args, **kwargs)

        return end

    for name in ("terminate", "kill", "send_signal") if hasattr(psutil, "Process") else ():
        hooks.wrap(psutil.Process, name, ending, optional=True)


def patch_synchronize(synchronize: "Any") -> None:
    """Before Python 3.11.5, a fork context's lock crashes a fresh child with no message at all."""

    def noting(original: "Any") -> "Any":
        def getstate(self: "Any") -> "Any":
            pickled = original(self)
            if getattr(self._semlock, "name", "") is None:
                message = "A SemLock created in a fork context was sent to a process of another context"
                errors.record(RuntimeError(message), "raised")
            return pickled

        return getstate

    if os.name != "nt":
        hooks.wrap(synchronize.SemLock, "__init__", imports.making_a_semaphore)
        hooks.wrap(synchronize.SemLock, "__getstate__", noting)


def _start(original: "Any") -> "Any":
    def start(self: "Any") -> "Any":
        purpose, has_initializer = naming.purpose_of(self)  # start() deletes the target
        channel = self._args[0] if purpose == "pool" else None
        delays.before_start()
        controls.before_start()
        inheritance.before_start(self)
        following.restore()
        when = journal.now()
        try:
            result = original(self)
        except Exception as error:
            hooks.hide_frame(error)
            errors.record(error, "raised")
            if not survey.can_bypass(error):
                raise
            result = survey.start_by_fork(self, original, error)
        finally:
            inheritance.after_start()
        _record_start(self, when, purpose, has_initializer, channel)
        return result

    return start


@hooks.contained("recording a start")
def _record_start(
    process: "Any", when: float, purpose: "protocol.Purpose", has_initializer: bool, channel: "Any"
) -> None:
    place, site = (
        frames.innermost(sys._getframe(), "own", "dependency"),
        frames.innermost(sys._getframe(), "own"),
    )
    # A Pool replaces its workers from a thread of its own. They share the first one's queue, and its place.
    place, site = getattr(channel, "__dict__", {}).setdefault("_spawnlab_places", (place, site))
    process._popen._spawnlab_serves = purpose != "process"
    method = getattr(process._popen, "method", None) or "other"
    journal.record(
        protocol.Started(
            time=when,
            child=process._popen.pid,
            name=str(process.name),
            method=method,
            purpose=purpose,
            place=place,
            site=site,
            test=testing.current(),
            has_initializer=has_initializer,
        )
    )


def _bootstrap(original: "Any") -> "Any":
    def bootstrap(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
        from . import messages

        forked = any(frame.f_code.co_name == "_launch" for frame in frames.stack(sys._getframe()))
        testing.is_in_a_child = True
        watch.begin_child()
        results.forget_parent()
        pickling.note_message = messages.note
        try:
            controls.begin_child(self, forked)
        except Exception as error:  # the program's own, as a fresh child would meet it while it starts
            errors.record(error, "uncaught", ["child"])
            return 1
        inheritance.begin_child(self, forked)
        delays.hold_back(self)
        journal.record(protocol.Running())
        own_run, is_attribute, returned = self.run, "run" in vars(self), []

        def run() -> None:
            # The program may pickle this object again, for a process of its own.
            del self.run
            if is_attribute:
                self.run = own_run
            try:
                returned.append(own_run())
            except BaseException as error:
                hooks.hide_frame(error)
                errors.record(error, "uncaught", ["child"])
                raise

        self.run = run
        code = original(self, *args, **kwargs)
        results.flush()
        messages.flush()
        inheritance.review(is_last=True)
        journal.record(protocol.Finished(returned=bool(returned)))
        return code

    return bootstrap


def _exitcode(original: "Any") -> "Any":
    def exitcode(self: "Any") -> "Any":
        code = original(self)
        if code and not frames.is_machinery(sys._getframe(1)) and self.pid not in _statuses_read:
            _statuses_read.add(self.pid)
            journal.record(protocol.StatusRead(child=self.pid))
        return code

    return exitcode


def _kill(original: "Any") -> "Any":
    def kill(pid: int, signal: int) -> "Any":
        if signal in _ENDING_SIGNALS and isinstance(pid, int):
            journal.record(protocol.Signalled(child=abs(pid)))
        return original(pid, signal)

    return kill
