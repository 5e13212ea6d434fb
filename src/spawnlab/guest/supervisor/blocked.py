"""Reads from Linux's /proc whether threads are in waits that only the cell itself could end."""

import os
import re
import signal
import socket
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional, Sequence, Set

# The system calls that can wait for ever, by number.
_CALLS = {
    "x86_64": {
        0: "io", 1: "io", 7: "poll", 19: "io", 20: "io", 23: "select", 43: "io", 44: "io", 45: "io", 46: "io",
        47: "io", 61: "wait", 202: "futex", 232: "epoll", 247: "wait", 270: "select", 271: "ppoll", 281: "epoll",
        288: "io", 35: "sleep", 230: "sleep",
    },
    "aarch64": {
        22: "epoll", 63: "io", 64: "io", 65: "io", 66: "io", 72: "select", 73: "ppoll", 95: "wait", 98: "futex",
        202: "io", 206: "io", 207: "io", 211: "io", 212: "io", 242: "io", 260: "wait", 101: "sleep", 115: "sleep",
    },
}.get(os.uname().machine if sys.platform == "linux" else "", {})  # fmt: skip
SUPPORTED = bool(_CALLS) and sys.maxsize > 2**32

_PAUSES = ("34 ", "130 ", "73 0x0 0x0 0x0 ", "133 ")  # pause and sigsuspend on x86-64, and on Arm64
_FUTEX_WAITS = (0, 9)
_NEGATIVE = 0x80000000  # as a timeout in milliseconds, it means none
_NETLINK_SOCK_DIAG = 4


class Sampler:
    def __init__(self, own_pipes: "Sequence[int]", made_folders: "Sequence[str]") -> None:
        self._own_pipes = {"pipe:[%d]" % inode for inode in own_pipes}
        self._made_folders = made_folders

    def sample(self, pids: "Set[int]", housekeepers: "Set[int]") -> "Optional[Dict[int, Optional[str]]]":
        """Each thread's count of context switches, or None if any thread could go on by itself.

        Two equal samples mean that nothing ran in between. A sleeping housekeeper has no count.
        """
        switches: "Dict[int, Optional[str]]" = {}
        try:
            for pid in pids:
                for thread in map(int, os.listdir("/proc/%d/task" % pid)):
                    task = "/proc/%d/task/%d/" % (pid, thread)
                    status, call = _read(task + "status"), _read(task + "syscall").split()
                    kind = _CALLS.get(int(call[0])) if call[0].isdigit() and "State:\tS" in status else None
                    if kind is None or _expects_signal(pid, status):
                        return None
                    if thread in housekeepers:
                        switches[thread] = None
                    elif self._waits_for_cell(pid, kind, [int(word, 16) for word in call[1:7]], pids):
                        switches[thread] = " ".join(re.findall(r"ctxt_switches:\s*(\d+)", status))
                    else:
                        return None
        except (OSError, IndexError, struct.error):
            return None
        return switches

    def is_blocked(self, pid: int, pids: "Set[int]") -> bool:
        """Whether a process's main thread waits, with no timeout, for something inside the cell."""
        try:
            call = _read("/proc/%d/syscall" % pid).split()
            kind = _CALLS.get(int(call[0])) if call[0].isdigit() else None
            return kind is not None and self._waits_for_cell(pid, kind, [int(w, 16) for w in call[1:7]], pids)
        except (OSError, IndexError, struct.error):
            return False

    def _waits_for_cell(self, pid: int, kind: str, arguments: "List[int]", pids: "Set[int]") -> bool:
        if kind == "futex":
            return arguments[1] & 0x7F in _FUTEX_WAITS and not arguments[3]
        if kind == "wait":
            return True
        descriptors = _awaited(pid, kind, arguments)
        return bool(descriptors) and all(self._is_internal(pid, number, pids) for number in descriptors)

    def _is_internal(self, pid: int, descriptor: int, pids: "Set[int]") -> bool:
        target = os.readlink("/proc/%d/fd/%d" % (pid, descriptor))
        if target.startswith("pipe:"):
            # A cell inherits no pipe but its input and output, so it made all the others.
            return target not in self._own_pipes
        if target.startswith("socket:"):
            details = _unix_socket(int(target[8:-1]))
            if "peer" in details:
                return "socket:[%d]" % struct.unpack("I", details["peer"])[0] in _open_files(pids)
            # A listener counts only at an address that multiprocessing made up.
            return details.get("name", b"").startswith(
                (*map(os.fsencode, self._made_folders), b"\0listener-")
            )
        return target == "anon_inode:[eventfd]"


def ancestors(pid: int, among: "Set[int]") -> "Set[int]":
    found: "Set[int]" = set()
    while True:
        try:
            pid = int(_read("/proc/%d/stat" % pid).rpartition(")")[2].split()[1])
        except (OSError, IndexError):
            return found  # it has just ended
        if pid not in among or pid in found:
            return found
        found.add(pid)


def waits_for_a_signal(pid: int) -> bool:
    """Any signal would end that wait, so the process cannot be asked for its stack."""
    try:
        return _read("/proc/%d/syscall" % pid).startswith(_PAUSES)
    except OSError:
        return False


def _read(path: str) -> str:
    with open(path, "rb", 0) as file:
        return file.read().decode("ascii", "replace")


def _expects_signal(pid: int, status: str) -> bool:
    caught = int(status.partition("SigCgt:")[2].split()[0], 16)
    timers = "/proc/%d/timers" % pid
    return bool(caught >> (signal.SIGALRM - 1) & 1 or (os.path.exists(timers) and _read(timers)))


def _awaited(pid: int, kind: str, arguments: "List[int]") -> "List[int]":
    """The descriptors of a wait with no timeout."""
    if kind == "io":
        return arguments[:1]
    if kind == "epoll" and arguments[3] & _NEGATIVE:
        listed = re.findall(r"tfd:\s*(\d+)", _read("/proc/%d/fdinfo/%d" % (pid, arguments[0])))
        return [int(number) for number in listed]
    if (kind == "poll" and arguments[2] & _NEGATIVE) or (kind == "ppoll" and not arguments[2]):
        return [entry[0] for entry in struct.iter_unpack("ihh", _memory(pid, arguments[0], 8 * arguments[1]))]
    if kind == "select" and not arguments[4]:
        sets = [_memory(pid, address, (arguments[0] + 7) // 8) for address in arguments[1:4] if address]
        return [n for bits in sets for n in range(arguments[0]) if bits[n // 8] >> n % 8 & 1]
    return []


def _memory(pid: int, address: int, size: int) -> bytes:
    with open("/proc/%d/mem" % pid, "rb", 0) as file:
        return os.pread(file.fileno(), size, address)


def _open_files(pids: "Set[int]") -> "Set[str]":
    return {os.readlink(entry.path) for pid in pids for entry in os.scandir("/proc/%d/fd" % pid)}


def _unix_socket(inode: int) -> "Dict[str, bytes]":
    """Its address and its peer's inode, from sock_diag(7). Empty for any other kind of socket."""
    request = struct.pack("BBHIIIII", socket.AF_UNIX, 0, 0, 0xFFFFFFFF, inode, 0b101, 0xFFFFFFFF, 0xFFFFFFFF)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as netlink:
        netlink.settimeout(1)
        netlink.send(struct.pack("IHHII", 16 + len(request), 20, 1, 0, 0) + request)
        reply = netlink.recv(4096)
    details, offset = {}, 32
    while struct.unpack_from("H", reply, 4)[0] == 20 and offset < len(reply):
        size, attribute = struct.unpack_from("HH", reply, offset)
        details[{0: "name", 2: "peer"}.get(attribute, "")] = reply[offset + 4 : offset + size]
        offset += (size + 3) & ~3
    return details
