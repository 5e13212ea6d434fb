"""Sets the default start method, and records how processes start and end."""

import os
import sys

from . import errors, frames, hooks, journal, state, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Optional, Set, Tuple

_METHOD = os.environ.get("SPAWNLAB_METHOD")
_OVERRIDE_PINS = "SPAWNLAB_OVERRIDE_PINS" in os.environ
_SNAPSHOTS = 3  # of globals, per process; more would slow a program that starts thousands
_ENDING_SIGNALS = (1, 2, 3, 9, 15)  # HUP, INT, QUIT, KILL, TERM
_BILLIARD_RECYCLED = 155  # how its workers exit after their last task
_said: "Set[Tuple[Any, ...]]" = set()
_starts = 0


def patch_context(context: "Any") -> None:
    contexts = context._concrete_contexts
    if _METHOD in contexts:
        # set_start_method would make the program's own call fail. This is only the fallback.
        context._default_context._default_context = contexts[_METHOD]

    def pinning(original: "Any") -> "Any":
        def choose(self: "Any", method: "Optional[str]" = None, *args: "Any", **kwargs: "Any") -> "Any":
            caller = sys._getframe(1)
            if method in contexts and not frames.is_machinery(caller.f_code.co_filename):
                if _OVERRIDE_PINS and _METHOD in contexts:
                    method = _METHOD
                elif _first_time("pin", method, caller.f_code.co_filename, caller.f_lineno):
                    journal.record("pin", method=method, frame=frames.describe(caller))
            try:
                return original(self, method, *args, **kwargs)
            except Exception as error:
                hooks.hide_frame(error)
                errors.record(error, "raised")
                raise

        return choose

    hooks.wrap(context.DefaultContext, "get_context", pinning)
    hooks.wrap(context.DefaultContext, "set_start_method", pinning)


def patch_process(process: "Any") -> None:
    base = process.BaseProcess
    hooks.wrap(base, "start", _start)
    hooks.wrap(base, "_bootstrap", _bootstrap)
    if sys.hexversion < 0x03080000:
        # These are often called from __del__, and there is no sys.unraisablehook yet.
        for name in ("terminate", "kill", "join"):
            hooks.wrap(base, name, lambda original: errors.observed(original, "ignored"))
    base.exitcode = property(_exitcode(base.exitcode.fget), doc=base.exitcode.__doc__)
    if _first_time("kill"):
        hooks.wrap(os, "kill", _kill)
        hooks.wrap(os, "killpg", _kill)


def patch_launcher(module: "Any") -> None:
    def collecting(original: "Any") -> "Any":
        def collect(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            known = self.returncode
            code = original(self, *args, **kwargs)
            if known is None and code is not None:
                recycled = code == _BILLIARD_RECYCLED and module.__name__.startswith("billiard")
                journal.record("exit", child=self.pid, code=0 if recycled else code)
                if code and any(f.f_code.co_name == "_handle_workers" for f in frames.stack(sys._getframe())):
                    watch.start()  # a Pool is about to replace a worker that died
            return code

        return collect

    def terminating(original: "Any") -> "Any":
        def terminate(self: "Any") -> None:
            if self.poll() is None:
                journal.record("signal", child=self.pid)
            original(self)

        return terminate

    if os.name == "nt":
        hooks.wrap(module.Popen, "wait", collecting)
        hooks.wrap(module.Popen, "terminate", terminating)
        hooks.wrap(module.Popen, "kill", terminating)
    else:
        hooks.wrap(module.Popen, "poll", collecting)


def patch_synchronize(synchronize: "Any") -> None:
    """Before Python 3.11.5, a fork context's lock crashes a fresh child with no message at all."""

    def noting(original: "Any") -> "Any":
        def getstate(self: "Any") -> "Any":
            pickled = original(self)
            if self._semlock.name is None:
                message = "A SemLock created in a fork context was sent to a process of another context"
                errors.record(RuntimeError(message), "raised")
            return pickled

        return getstate

    if os.name != "nt":
        hooks.wrap(synchronize.SemLock, "__getstate__", noting)


def _first_time(*what: "Any") -> bool:
    known = what in _said
    _said.add(what)
    return not known


def _start(original: "Any") -> "Any":
    def start(self: "Any") -> "Any":
        global _starts
        when, target = journal.now(), getattr(self, "_target", None)
        try:
            result = original(self)
        except Exception as error:
            hooks.hide_frame(error)
            errors.record(error, "raised")
            raise
        method = getattr(self._popen, "method", None) or "other"
        _starts += 1
        journal.record(
            "start",
            time=when,
            child=self._popen.pid,
            name=str(self.name),
            method=method,
            frame=frames.program_frame(sys._getframe()),
            test=frames.current_test(),
            pool_worker=type(target) is type(start) and target.__module__.endswith(".pool"),
            globals=state.snapshot() if method != "fork" and _starts <= _SNAPSHOTS else {},
        )
        return result

    return start


def _bootstrap(original: "Any") -> "Any":
    def bootstrap(self: "Any", *args: "Any", **kwargs: "Any") -> "Any":
        forked = any(frame.f_code.co_name == "_launch" for frame in frames.stack(sys._getframe()))
        watch.forget_parent()
        journal.record("run", globals={} if forked else state.snapshot())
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
        journal.record("done", returned=bool(returned))
        return code

    return bootstrap


def _exitcode(original: "Any") -> "Any":
    def exitcode(self: "Any") -> "Any":
        code = original(self)
        if code and not frames.is_machinery(sys._getframe(1).f_code.co_filename) and _first_time(self.pid):
            journal.record("status-read", child=self.pid)
        return code

    return exitcode


def _kill(original: "Any") -> "Any":
    def kill(pid: int, signal: int) -> "Any":
        if signal in _ENDING_SIGNALS and isinstance(pid, int):
            journal.record("signal", child=abs(pid))
        return original(pid, signal)

    return kill
