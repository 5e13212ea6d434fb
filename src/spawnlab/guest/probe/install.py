"""Says which adapter each module gets."""

import _thread
import sys

from .. import origins, protocol
from . import hooks, journal, testing, watch
from .adapters import forks, futures, imports, interpreter, pickling, pools, processes, timeouts
from .policy import buffering, controls, following, guard, method, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_LIBRARIES = ("multiprocessing", *origins.COPIES_OF_MULTIPROCESSING)
_installed = False


@hooks.contained("loading")
def install(supervised: bool) -> None:
    """`supervised` is false inside a process that spawnlab did not start, whose streams are not ours."""
    global _installed
    if _installed:
        return
    _installed = True
    guard.install()
    hooks.after_import("_pytest.config", _later("pytest_tests", "patch_config"))
    hooks.after_import("unittest.case", _later("unittest_tests", "patch_case"))
    hooks.after_import("unittest.suite", _later("unittest_tests", "patch_suite"))
    hooks.after_import("coverage.results", selection.patch_coverage)
    if controls.NAME != "unobserved":
        _observe(supervised)
        return
    for library in _LIBRARIES:
        hooks.after_import(library + ".context", method.set_default)
    if not testing.current():
        following.install()  # or the method would be lost on the way through tox


def _observe(supervised: bool) -> None:
    # What belongs to the whole process is the main interpreter's, and a subinterpreter is refused it.
    is_main_interpreter = getattr(_thread, "_is_main_interpreter", lambda: True)()
    if is_main_interpreter:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        journal.record(protocol.Hello(python="%d.%d.%d" % sys.version_info[:3], encoding=encoding))
    for library in _LIBRARIES:
        hooks.after_import(library + ".context", method.set_default, method.patch_context)
        hooks.after_import(library + ".process", processes.patch_process, timeouts.patch_process)
        hooks.after_import(library + ".synchronize", processes.patch_synchronize, timeouts.patch_synchronize)
        for launcher in ("popen_fork", "popen_forkserver", "popen_spawn_win32"):
            hooks.after_import(library + "." + launcher, processes.patch_launcher)
        hooks.after_import(library + ".reduction", pickling.patch_reduction)
        hooks.after_import(library + ".queues", pickling.patch_queues, timeouts.patch_queues)
        hooks.after_import(library + ".connection", timeouts.patch_connection)
        hooks.after_import(library + ".spawn", imports.patch_spawn)
        hooks.after_import(library + ".managers", pools.patch_managers)
        if library != "billiard":  # its pool is its own design
            hooks.after_import(library + ".pool", pools.patch_pool)
            hooks.after_import(library + ".util", pools.patch_util)
    if sys.platform == "win32":
        hooks.after_import("billiard.spawn", processes.patch_billiard_spawn)
        hooks.after_import("psutil", processes.patch_psutil)
    hooks.after_import("billiard.pool", processes.patch_billiard_pool)
    hooks.after_import("billiard.einfo", pools.patch_billiard_errors)
    hooks.after_import("concurrent.futures.process", futures.patch_executor)
    for loky in ("loky", "joblib.externals.loky"):
        hooks.after_import(loky + ".process_executor", futures.patch_loky)
    hooks.after_import("threading", interpreter.patch_threading)
    hooks.after_import("resource", interpreter.patch_resource)
    hooks.after_import("coverage.sqldata", _later("coverage", "patch_data"))
    hooks.after_import("ipykernel.compiler", _later("notebooks", "patch_compiler"))
    hooks.after_import("IPython.core.interactiveshell", _later("notebooks", "patch_shell"))
    interpreter.patch_sys()
    forks.install()
    following.install()
    controls.install()
    if supervised:
        buffering.by_line()
    if supervised and is_main_interpreter:
        watch.install()


def _later(adapter: str, patch: str) -> "Callable[[Any], None]":
    """Most processes never need it, and are spared its import."""
    return lambda module: getattr(__import__(__package__ + ".adapters." + adapter, fromlist=["_"]), patch)(
        module
    )
