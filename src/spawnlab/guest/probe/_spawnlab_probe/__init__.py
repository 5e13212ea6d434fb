"""The probe: it loads into every process of the program and writes down what happens.

It must not change the result. So it imports next to nothing, and patches a module only once the program
has imported it. It runs on Python 3.6, which is why annotations are quoted and `typing` is never imported.
"""

import os
import sys

from . import errors, hooks, journal, pickling, pools, processes, suites, watch

LIBRARIES = ("multiprocessing", "multiprocess", "billiard")
_installed = False


def install(take_over: bool = True) -> None:
    """`take_over` is false inside a process that spawnlab did not start, whose streams are not ours."""
    global _installed
    if _installed:
        return
    _installed = True
    journal.begin(os.environ["SPAWNLAB_JOURNAL"])
    for library in LIBRARIES:
        hooks.after_import(library + ".context", processes.patch_context)
        hooks.after_import(library + ".process", processes.patch_process)
        hooks.after_import(library + ".synchronize", processes.patch_synchronize)
        for launcher in ("popen_fork", "popen_forkserver", "popen_spawn_win32"):
            hooks.after_import(library + "." + launcher, processes.patch_launcher)
        hooks.after_import(library + ".reduction", pickling.patch_reduction)
        hooks.after_import(library + ".pool", pools.patch_pool)
        hooks.after_import(library + ".managers", pools.patch_managers)
    hooks.after_import("concurrent.futures.process", pools.patch_executor)
    hooks.after_import("threading", errors.patch_threading)
    hooks.after_import("_pytest.runner", suites.patch_pytest)
    hooks.after_import("unittest.result", suites.patch_unittest)
    errors.patch_interpreter()
    if take_over:
        watch.install()
        _buffer_by_line()


def _buffer_by_line() -> None:
    """Block buffering loses the prints of a worker that is terminated; none at all tears lines apart."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(line_buffering=True, write_through=False)
        elif stream is not None:
            type(stream).__init__(stream, stream.buffer, stream.encoding, stream.errors, None, True)  # type: ignore[call-arg]
