"""A cell's processes on Windows: a Job Object, which ends them all even if the supervisor is killed."""

import ctypes
import subprocess
import sys
import time
from ctypes import wintypes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List, Optional, Set

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_KILL_ON_JOB_CLOSE = 0x2000
_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # a crash ends the process, where it would wait on a dialog
_ACCOUNTING = 1
_PROCESS_ID_LIST = 3
_EXTENDED_LIMITS = 9

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE
_ntdll = ctypes.WinDLL("ntdll")


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("active_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", wintypes.DWORD), ("listed", wintypes.DWORD), ("ids", ctypes.c_size_t * 4096))


def is_wine() -> bool:
    return hasattr(_ntdll, "wine_get_version")


def leave_a_janitor() -> bool:
    return True


class Tree:
    def __init__(self, argv: "List[str]", **options: "Any") -> None:
        self._job = wintypes.HANDLE(_check(_kernel32.CreateJobObjectW(None, None)))
        limits = _ExtendedLimits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
        _check(
            _kernel32.SetInformationJobObject(
                self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
        )
        # Suspended, so that it is in the job before it can start a child.
        self.process = subprocess.Popen(argv, creationflags=_CREATE_SUSPENDED, **options)
        handle = wintypes.HANDLE(int(self.process._handle))  # type: ignore[attr-defined]
        try:
            _check(_kernel32.AssignProcessToJobObject(self._job, handle))
        except OSError:
            self.process.kill()
            raise
        _ntdll.NtResumeProcess(handle)

    def wait(self) -> None:
        self.process.wait()

    def alive(self) -> "Set[int]":
        ids = _ProcessIds()
        _kernel32.QueryInformationJobObject(
            self._job, _PROCESS_ID_LIST, ctypes.byref(ids), ctypes.sizeof(ids), None
        )
        return set(ids.ids[: ids.listed])

    def cpu_seconds(self) -> "Optional[float]":
        times = (ctypes.c_int64 * 6)()  # the first two are user and kernel time, in 100 ns
        _kernel32.QueryInformationJobObject(self._job, _ACCOUNTING, times, ctypes.sizeof(times), None)
        return float(times[0] + times[1]) / 1e7 or None  # Wine does not count

    def memory(self) -> int:
        return 0  # it only decides whether runs may overlap, and on Windows they never do

    def end(self) -> None:
        deadline = time.monotonic() + 10
        while self.alive() and time.monotonic() < deadline:
            _kernel32.TerminateJobObject(self._job, 1)
            time.sleep(0.005)
        _kernel32.CloseHandle(self._job)


def _check(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
