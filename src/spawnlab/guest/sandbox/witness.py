"""Hears a program's writes, connections and signals on Linux, whatever language makes them.

The kernel's walls do not say what they have refused, so the witness names it. It also refuses what Landlock
cannot: connections, signals, and changes to a file's mode or times.
"""

import errno
import os
import select
import socket
import stat
import struct
import threading
import time
from functools import partial

from .. import protocol, walls
from . import seccomp
from .system_calls import BIND, CONNECT, KILL, PIDFD_KILL, SENDTO, SIGQUEUE, WRITES, Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional, Sequence, Tuple

    from .base import Sandbox
    from .system_calls import PathArguments

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_ANY = 0xFFFFFFFF
_NO_FOLLOW, _EXCHANGE = 0x100, 2
_CURRENT_FOLDER = -100
_MAX_REFUSALS = 20000
_MAX_AT_FULL_RATE, _PAUSE = 500, 0.2  # refusals of one thing, and the seconds between those kept after that


class Witness:
    def __init__(self, sandbox: "Sandbox", duties: "Sequence[protocol.Duty]") -> None:
        """It is made on a thread that sees the sandbox's files, and that its filter will not stop."""
        self.refusals: "List[protocol.Refused]" = []
        self._sandbox = sandbox
        self._duties = duties
        self._seen: "Dict[Tuple[str, bool], Tuple[int, float]]" = {}  # how often, and when last
        self._listener: "Optional[int]" = None
        self._attached = threading.Event()
        self._stopping = os.pipe()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def attach(self) -> bool:
        """Listens to the calling thread and its descendants, and returns whether the kernel allows that."""
        calls: "Dict[int, seccomp.Condition]" = {}
        if "writes" in self._duties:
            for number, write in WRITES.items():
                calls[number] = (write.flags, _WRITING) if write.action == "open" and write.flags else None
            calls[BIND] = None
        if "network" in self._duties:
            calls.update({CONNECT: None, SENDTO: (5, _ANY)})
        if "signals" in self._duties:
            calls.update(dict.fromkeys((KILL, SIGQUEUE, PIDFD_KILL), (1, _ANY)))
        self._listener = seccomp.listen(calls)
        self._attached.set()
        return self._listener is not None

    def stop(self) -> None:
        self._attached.set()
        os.close(self._stopping[1])
        self._thread.join(5)

    def _serve(self) -> None:
        self._attached.wait()
        descriptors = [one for one in (self._stopping[0], self._listener) if one is not None]
        waiting = select.poll()
        for descriptor in descriptors:
            waiting.register(descriptor, select.POLLIN)
        try:
            while self._listener is not None and waiting.poll() == [(self._listener, select.POLLIN)]:
                try:
                    call = seccomp.Call(self._listener)
                    call.answer(self._judge(call))
                except OSError as error:
                    if error.errno != errno.ENOENT:  # which means that the caller was interrupted, or killed
                        raise
        finally:
            for descriptor in descriptors:
                os.close(descriptor)

    def _judge(self, call: seccomp.Call) -> "Optional[int]":
        """Returns the call's error, 0 if it has been made for the process, or None to let it go on."""
        try:
            if call.number in WRITES:
                return self._judge_write(call, WRITES[call.number])
            if call.number in (BIND, CONNECT, SENDTO):
                return self._judge_address(call)
            return self._judge_signal(call)
        except (OSError, ValueError, OverflowError, struct.error):
            return None  # the process has gone, or its arguments are bad and the kernel will say so

    def _judge_write(self, call: seccomp.Call, write: Write) -> "Optional[int]":
        action = write.action
        flags = call.integer(write.flags) if write.flags else os.O_CREAT if action == "open" else 0
        target = _path(call, write.target, action == "open" or (action == "alter" and not flags & _NO_FOLLOW))
        if action == "open":
            action = "alter" if os.path.exists(target) or not flags & os.O_CREAT else "make"
        if action not in ("rename", "link"):
            return self._refusing(call, target, action)
        source = _path(call, write.source, follows=False)
        if action == "link":
            error = self._refusing(call, target, "make")
        else:
            error = self._refusing(call, source, "remove") or self._refusing(call, target, "replace")
        if error or flags & _EXCHANGE or (flags and os.path.lexists(target)):
            return error
        try:
            stand_in = self._sandbox.link if action == "link" else partial(self._sandbox.rename, call.thread)
            return 0 if stand_in(source, target) else None
        except OSError as failure:
            if failure.errno == errno.EXDEV:
                self._note(call, walls.refusal_of_write(target))
            return failure.errno

    def _refusing(self, call: seccomp.Call, path: str, action: str) -> "Optional[int]":
        """Refuses only what would have changed something outside. Any other call is to fail in its own way."""
        is_there = os.path.lexists(path)
        is_a_disk = is_there and path.startswith("/dev/") and stat.S_ISBLK(os.lstat(path).st_mode)
        if not (path.startswith("/") and (is_a_disk or self._sandbox.refuses_write(path))):
            return None
        if action != "replace" and is_there == (action == "make"):
            return None
        outside = self._sandbox.as_outside(path if action.startswith("alter") else os.path.dirname(path))
        is_ours = action.startswith("alter") and os.lstat(outside).st_uid == os.getuid()
        if not (is_ours or os.access(outside, os.W_OK)):
            return None
        self._note(call, walls.refusal_of_write(path))
        return errno.EACCES

    def _judge_address(self, call: seccomp.Call) -> "Optional[int]":
        first = 4 if call.number == SENDTO else 1
        address = call.memory(first, min(call.integer(first + 1), 128))
        family, rules, refusal = struct.unpack_from("H", address)[0], self._sandbox.walls, None
        if family == socket.AF_UNIX and address[2:]:
            name = os.fsdecode(address[2:])
            is_abstract = name.startswith("\0")
            path = name.replace("\0", "@") if is_abstract else _resolved(call, name.partition("\0")[0])
            if call.number == BIND:
                return None if is_abstract else self._refusing(call, path, "make")
            refusal = rules.refusal_of_socket(path) if self._sandbox.is_foreign_socket(path) else None
        elif family in (socket.AF_INET, socket.AF_INET6) and call.number != BIND:
            host = socket.inet_ntop(family, address[4:8] if family == socket.AF_INET else address[8:24])
            kind = os.getxattr("/proc/%d/fd/%d" % (call.thread, call.integer(0)), "system.sockprotoname")
            port, transport = struct.unpack_from("!H", address, 2)[0], "udp" if b"UDP" in kind else "tcp"
            if (transport, port) == ("udp", 0):  # the C library sorts a name's addresses in this way
                return None
            refusal = rules.refusal_of_address(transport, host, port)
        self._note(call, refusal)
        return errno.ECONNREFUSED if refusal and not refusal.is_withdrawn else None

    def _judge_signal(self, call: seccomp.Call) -> "Optional[int]":
        pid = call.integer(0)
        if call.number == PIDFD_KILL:
            with open("/proc/%d/fdinfo/%d" % (call.thread, pid), "rb") as file:
                pid = max(0, int(file.read().partition(b"Pid:")[2].split(b"\n")[0]))
        receivers = [pid] if pid > 0 else _members(-pid) if pid < 0 else []
        foreign = [one for one in receivers if _is_foreign(one)]
        if not foreign:
            return None
        with open("/proc/%d/comm" % foreign[0], "rb") as file:
            name = os.fsdecode(file.read()).strip()
        self._note(call, protocol.Refused(kind="signal", target="process %d (%s)" % (foreign[0], name)))
        return errno.EPERM

    def _note(self, call: seccomp.Call, refusal: "Optional[protocol.Refused]") -> None:
        if refusal is None or len(self.refusals) >= _MAX_REFUSALS:
            return
        # A loop that tries again and again must not use up the room for later tests' refusals.
        key = (refusal.target, refusal.is_withdrawn)
        count, last = self._seen.get(key, (0, 0.0))
        if count >= _MAX_AT_FULL_RATE and time.time() < last + _PAUSE:
            return
        with open("/proc/%d/status" % call.thread, "rb") as file:
            refusal.pid = int(file.read().partition(b"Tgid:")[2].split()[0])
        refusal.time, refusal.ancestors = time.time(), _ancestors(refusal.pid)
        self._seen[key] = (count + 1, refusal.time)
        self.refusals.append(refusal)


def _path(call: seccomp.Call, arguments: "PathArguments", follows: bool) -> str:
    folder, path = arguments
    descriptor = _CURRENT_FOLDER if folder is None else call.integer(folder)
    return _resolved(call, "" if path is None else call.text(path), descriptor, follows)


def _resolved(call: seccomp.Call, path: str, descriptor: int = _CURRENT_FOLDER, follows: bool = True) -> str:
    """Returns the real path that the calling process means."""
    if walls.is_within(path, "/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"):
        return path  # resolved here, it would lead to the supervisor's own
    if not path.startswith("/"):
        link = "cwd" if descriptor == _CURRENT_FOLDER else "fd/%d" % descriptor
        start = os.readlink("/proc/%d/%s" % (call.thread, link))
        if not start.startswith("/"):
            return start  # a pipe or a socket
        path = os.path.join(start, path)
    above, name = os.path.split(path.rstrip("/"))
    is_whole = follows or name in ("", ".", "..")
    return os.path.realpath(path) if is_whole else os.path.join(os.path.realpath(above), name)


def _status(pid: int) -> "List[bytes]":
    """Returns a process's state, parent and group, or nothing if it has gone."""
    try:
        with open("/proc/%d/stat" % pid, "rb") as file:
            return file.read().rpartition(b")")[2].split()[:3]
    except OSError:
        return []


def _ancestors(pid: int) -> "List[int]":
    """Returns them up to the supervisor, which adopts the program's orphans, or up to the first process."""
    found: "List[int]" = []
    while pid > 1 and pid != os.getpid():
        status = _status(pid)
        if not status:
            break
        pid = int(status[1])
        found.append(pid)
    return found


def _is_foreign(pid: int) -> bool:
    # A parent that ends just now breaks the chain, so a process must look foreign twice.
    return all(os.getpid() not in _ancestors(pid) and _status(pid)[:1] not in ([], [b"X"]) for _ in range(2))


def _members(group: int) -> "List[int]":
    """Returns the processes of a group. To kill(2), group 1 means every process."""
    pids = map(int, filter(str.isdigit, os.listdir("/proc")))
    return [pid for pid in pids if group == 1 or _status(pid)[2:] == [b"%d" % group]]
