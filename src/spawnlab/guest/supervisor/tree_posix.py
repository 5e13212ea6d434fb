"""A cell's processes on POSIX.

On Linux the supervisor is a subreaper and runs one cell at a time, so its descendants are exactly the
cell's, orphans and setsid included. Elsewhere it goes by the process group and by parentage.
"""

import os
import signal
import subprocess
import sys
import time

from ..probe import cpython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, List, Optional, Sequence, Set, Tuple

_PR_SET_CHILD_SUBREAPER = 36
_HAS_PROC = os.path.exists("/proc/self/stat")  # macOS has not
# The signal, whether the resource tracker is spared, and how long to keep sending it. The tracker goes last: once
# the rest are gone it removes their semaphores and exits.
_STEPS = ((signal.SIGTERM, True, 0.1), (signal.SIGKILL, True, 1.0), (signal.SIGKILL, False, 10.0))
_is_subreaper = False


def is_wine() -> bool:
    return False


def leave_a_janitor() -> bool:
    """Forks. The child returns True and supervises; the parent cleans up after it, however it ends."""
    _become_subreaper()
    supervisor = os.fork()
    if not supervisor:
        _become_subreaper()
        return True
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: os.kill(supervisor, signal.SIGKILL))
    os.waitpid(supervisor, 0)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    _end_all(lambda: _descendants({os.getpid()}))
    return False


class Tree:
    def __init__(self, argv: "List[str]", **options: "Any") -> None:
        self.process = subprocess.Popen(argv, start_new_session=True, **options)

    def wait(self) -> None:
        """Waits for the first process. Meanwhile it reaps orphans at once, as init does: tests wait for a pid to go."""
        while sys.platform == "linux" and _is_subreaper:
            ended: "Any" = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
            if ended.si_pid == self.process.pid:
                break
            os.waitpid(ended.si_pid, 0)
        self.process.wait()

    def alive(self) -> "Set[int]":
        if not _is_subreaper:
            return _descendants({os.getpid()}, self.process.pid)
        # Waiting is safe only once Popen has its status, and spares a walk through /proc.
        if self.process.returncode is not None and not _reap():
            return set()
        return _descendants({os.getpid()})

    def cpu_seconds(self) -> "Optional[float]":
        """Of the processes that are alive, and of the children that they have waited for."""
        if not _HAS_PROC:
            return None
        ticks = sum(int(field) for pid in self.alive() for field in _status(str(pid))[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def memory(self) -> int:
        """Returns the bytes that the processes have resident, where the system says."""
        pages = (
            sum(int(field) for pid in self.alive() for field in _status(str(pid))[21:22]) if _HAS_PROC else 0
        )
        return pages * os.sysconf("SC_PAGE_SIZE")

    def end(self) -> None:
        _end_all(self.alive)

    def kill(self) -> None:
        """Ends them with no time to clean up."""
        _end_all(self.alive, _STEPS[-1:])


def _become_subreaper() -> None:
    global _is_subreaper
    if sys.platform == "linux":
        try:
            import ctypes

            _is_subreaper = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
        except (ImportError, OSError):
            pass  # a Python built without ctypes still has the process group


def _reap() -> bool:
    """Collects dead children, and says whether any child is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _end_all(alive: "Callable[[], Set[int]]", steps: "Sequence[Tuple[int, bool, float]]" = _STEPS) -> None:
    for number, spare_tracker, patience in steps:
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            pids = alive()
            if not pids:
                return
            for pid in pids - _trackers(pids) if spare_tracker else pids:
                try:
                    os.kill(pid, number)
                except OSError:
                    continue  # it has just ended
            time.sleep(0.003)


def _trackers(pids: "Set[int]") -> "Set[int]":
    if _HAS_PROC:
        commands = {pid: _command_line(pid) for pid in pids}
    else:
        commands = {int(row[0]): b" ".join(row[1:]) for row in _ps("command")}
    return {pid for pid in pids if cpython.is_resource_tracker(os.fsdecode(commands.get(pid, b"")))}


def _command_line(pid: int) -> bytes:
    try:
        with open("/proc/%d/cmdline" % pid, "rb") as file:
            return file.read()
    except OSError:
        return b""  # it has just ended


def _ps(*columns: str) -> "List[List[bytes]]":
    """The id and these columns of every process but ps itself."""
    options = [word for column in ("pid", *columns) for word in ("-o", column + "=")]
    ps = subprocess.Popen(["ps", "-A", "-ww", *options], stdout=subprocess.PIPE)
    rows = [line.split() for line in ps.communicate()[0].splitlines()]
    return [row for row in rows if row and row[0].isdigit() and int(row[0]) != ps.pid]


def _descendants(roots: "Set[int]", group: int = -1) -> "Set[int]":
    """Those that still run. A zombie can do nothing more."""
    table = _process_table()
    found = roots | {pid for pid, _, member_of, _ in table if member_of == group}
    size = 0
    while size != len(found):
        size = len(found)
        found |= {pid for pid, parent, _, _ in table if parent in found}
    return found - roots - {pid for pid, _, _, is_zombie in table if is_zombie}


def _process_table() -> "List[Tuple[int, int, int, bool]]":
    """Each process's id, parent, group, and whether it is a zombie."""
    if not _HAS_PROC:
        return [(int(r[0]), int(r[1]), int(r[2]), r[3].startswith(b"Z")) for r in _ps("ppid", "pgid", "stat")]
    table = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        fields = _status(name)
        if fields:
            # A leader that has exited shows as a zombie while its other threads run.
            table.append(
                (int(name), int(fields[1]), int(fields[2]), fields[0] == b"Z" and fields[17] == b"1")
            )
    return table


def _status(pid: str) -> "List[bytes]":
    try:
        with open("/proc/%s/stat" % pid, "rb", 0) as file:
            return file.read(1024).rpartition(b")")[2].split()
    except OSError:
        return []  # it has just ended
