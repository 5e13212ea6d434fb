"""Appends events, as JSON lines, to a file that the supervisor reads.

It takes no lock, since a lock held during a fork would hang the child.
"""

import sys
import time

from .. import protocol
from ..cutting import cut
from ..originals import open_file, os

try:
    from _json import encode_basestring_ascii as _quote
except ImportError:
    from json.encoder import encode_basestring_ascii as _quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, List, Optional

_SPARE_BYTES = 4 * 1024 * 1024
_MAX_FAULTS = 10
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)

folder = os.environ.get(protocol.JOURNAL, "")
_descriptor = -1
_inode = -1
_spare: "Any" = None
_faults = 0


def now(clock: "Callable[[], float]" = time.time) -> float:
    """The clock is an argument because freezegun replaces it wherever it is a global."""
    return clock()


def open_for_append(name: str) -> int:
    return _out_of_the_way(os.open(folder + os.sep + name, _APPEND, 0o666))


def record(event: protocol.Event) -> None:
    event.pid, event.time = os.getpid(), event.time or now()
    line = (_encode(event) + "\n").encode("ascii")
    try:
        if _spare is None:
            os.write(_file(), line)
        else:
            end = _spare.find(b"\0", 0)  # forked children write here too
            _spare[end : end + len(line)] = line
    except (OSError, IndexError) as error:
        if _spare is None and _adopt_a_map():
            record(event)
        else:
            _leave_word_of_loss(error)


def append(name: str, text: str) -> None:
    """To a file of its own, for what is too much to be events."""
    try:
        descriptor = os.open(folder + os.sep + name, _APPEND, 0o666)
        try:
            os.write(descriptor, text.encode("utf-8", "backslashreplace"))
        finally:
            os.close(descriptor)
    except OSError as error:
        _leave_word_of_loss(error)


def read(name: str) -> "List[str]":
    """The lines that any process has appended."""
    if not os.access(folder + os.sep + name, os.R_OK):
        return []
    # Asynchronous suites forbid the methods of file objects too.
    descriptor = os.open(folder + os.sep + name, os.O_RDONLY)
    try:
        return os.read(descriptor, os.fstat(descriptor).st_size).decode("utf-8", "replace").splitlines()
    finally:
        os.close(descriptor)


def fault(doing: str, error: "Optional[str]" = None) -> None:
    """Reports a failure of the probe's own: by default, the exception that is being handled."""
    global _faults
    _faults += 1
    if _faults <= _MAX_FAULTS:
        record(protocol.Fault(doing=doing, error=error or _describe_exception()))


def is_limited() -> bool:
    return _spare is not None


def switch_to_memory() -> None:
    """For a process that is about to lose the right to grow a file or to open one."""
    global _spare
    if _spare is None:
        import mmap

        with open_file("%s%sevents-mapped-%d" % (folder, os.sep, os.getpid()), "w+b") as file:
            file.truncate(_SPARE_BYTES)
            _spare = mmap.mmap(file.fileno(), _SPARE_BYTES)


def _adopt_a_map() -> bool:
    """For a Python that began under a limit: whoever set it made a map, before an exec or as its parent."""
    global _spare
    for pid in (os.getpid(), os.getppid()):
        try:
            import mmap

            with open_file("%s%sevents-mapped-%d" % (folder, os.sep, pid), "r+b") as file:
                _spare = mmap.mmap(file.fileno(), _SPARE_BYTES)
            return True
        except (OSError, ImportError):
            continue  # the caller reports the loss
    return False


def _out_of_the_way(descriptor: int) -> int:
    """A low number may be one that the program takes to be its parent's file."""
    for number in range(200, 250) if os.name != "nt" else ():
        if not _is_open(number):
            try:
                os.dup2(descriptor, number, inheritable=False)
            except OSError:
                break  # the limit on descriptors is lower than this
            os.close(descriptor)
            return number
    return descriptor


def _is_open(descriptor: int, inode: "Optional[int]" = None) -> bool:
    try:
        return inode in (os.fstat(descriptor).st_ino, None)
    except OSError:
        return False


def _describe_exception() -> str:
    _, error, entry = sys.exc_info()
    while entry is not None and entry.tb_next is not None:
        entry = entry.tb_next
    place = (
        " (%s:%d)" % (os.path.basename(entry.tb_frame.f_code.co_filename), entry.tb_lineno) if entry else ""
    )
    return "%s: %s%s" % (type(error).__name__, cut(str(error), 300), place)


def _leave_word_of_loss(error: Exception) -> None:
    """A folder can be made with no descriptor and no room in a file."""
    try:
        os.mkdir("%s%slost-%d-%s" % (folder, os.sep, os.getpid(), getattr(error, "strerror", "it is full")))
    except OSError:
        return  # it is there already, or the run is over and nobody is left to tell


def _file() -> int:
    """Stays open, so that running out of descriptors can be recorded. The program may have closed it."""
    global _descriptor, _inode
    if not _is_open(_descriptor, _inode):
        # Appending is atomic on POSIX only.
        descriptor = open_for_append("events-%d" % os.getpid() if os.name == "nt" else "events")
        _inode, _descriptor = os.fstat(descriptor).st_ino, descriptor
    return _descriptor


def _encode(value: "Any") -> str:
    """Importing json would cost every process several milliseconds, and could find a user's module."""
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, protocol.Record):
        value = protocol.to_json(value)
    if isinstance(value, dict):
        return "{" + ",".join(_quote(key) + ":" + _encode(item) for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_encode, value)) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return repr(value if isinstance(value, float) else int(value))
