"""Has Linux stop a process at chosen system calls, until the supervisor has answered. See seccomp_unotify(2)."""

import errno
import fcntl
import os
import re
import struct
import sys

from . import linux

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Optional, Sequence, Tuple

    Condition = Optional[Tuple[int, int]]  # an argument, and the bits of which it must have one

# The column in tables of system calls, the kernel's id for the architecture, and the number of seccomp(2).
COLUMN, _ARCHITECTURE, _SECCOMP = {
    "x86_64": (0, 0xC000003E, 317),
    "aarch64": (1, 0xC00000B7, 277),
}.get(os.uname().machine if sys.maxsize > 2**32 else "", (0, 0, 0))

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _ASK = 0x7FFF0000, 0x7FC00000
_SET_FILTER = 1
_KEEP_SPECULATION, _NEW_LISTENER, _UNINTERRUPTED = 4, 8, 32
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_WAKE_AT_ONCE = _GO_ON = 1
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_PAGE = 4096


class Call:
    """A system call that waits for its answer."""

    def __init__(self, listener: int) -> None:
        data = bytearray(_NOTIFICATION.size)
        fcntl.ioctl(listener, _RECEIVE, data)
        fields = _NOTIFICATION.unpack(data)
        self._listener, self._id = listener, fields[0]
        self.thread: int = fields[1]
        self.number: int = fields[3]
        self.arguments: "Sequence[int]" = fields[6:]

    def integer(self, index: int) -> int:
        """Returns an argument that is a C int."""
        return (self.arguments[index] + 2**31) % 2**32 - 2**31

    def memory(self, index: int, size: int) -> bytes:
        """Returns what an argument points at. It is cut short where the process's memory ends."""
        descriptor = os.open("/proc/%d/mem" % self.thread, os.O_RDONLY)
        try:
            return os.pread(descriptor, size, self.arguments[index])
        finally:
            os.close(descriptor)

    def text(self, index: int) -> str:
        return os.fsdecode(self.memory(index, _PAGE).partition(b"\0")[0]) if self.arguments[index] else ""

    def answer(self, error: "Optional[int]") -> None:
        """With None the kernel makes the call. Otherwise it fails with that error, or seems to succeed with 0."""
        reply = struct.pack("QqiI", self._id, 0, -(error or 0), _GO_ON if error is None else 0)
        fcntl.ioctl(self._listener, _SEND, reply)


def listen(calls: "Dict[int, Condition]") -> "Optional[int]":
    """Stops these calls of this thread and its descendants. Returns the descriptor to hear of them, if possible."""
    if not _is_supported():
        return None
    import ctypes

    program = _program(calls)
    held = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(held))
    linux.forbid_new_privileges()
    for flags in (_UNINTERRUPTED, 0):  # the first needs Linux 5.19
        try:
            flags |= _NEW_LISTENER | _KEEP_SPECULATION
            listener = linux.call("syscall", _SECCOMP, _SET_FILTER, flags, header)
        except OSError as error:
            if error.errno == errno.EINVAL:
                continue
            return None  # as where another supervisor listens already: there can be only one
        try:
            fcntl.ioctl(listener, _SET_FLAGS, _WAKE_AT_ONCE)
        except OSError:
            pass  # before Linux 6.6 each answer only takes longer
        return listener
    return None


def _is_supported() -> bool:
    """Letting a call go on needs Linux 5.5. Reading its arguments needs the right to trace one's descendants."""
    release = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    scope = "/proc/sys/kernel/yama/ptrace_scope"
    if os.path.exists(scope):
        with open(scope, "rb") as file:
            if int(file.read()) > 1:
                return False
    return bool(_ARCHITECTURE) and release >= (5, 5)


def _program(calls: "Dict[int, Condition]") -> bytes:
    """Returns the filter, in classic BPF. An instruction has a code, two lengths to jump and a value."""
    ask, allow = (_RETURN, 0, 0, _ASK), (_RETURN, 0, 0, _ALLOW)
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _ARCHITECTURE), allow, (_LOAD, 0, 0, 0)]
    for number, condition in calls.items():
        body = [ask]
        if condition:
            body = [(_LOAD, 0, 0, 16 + 8 * condition[0]), (_IF_ANY_BIT, 0, 1, condition[1]), ask, allow]
        steps += [(_IF_EQUAL, 0, len(body), number), *body]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, allow])
