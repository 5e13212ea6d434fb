"""The servers on this machine, as far as a sandbox must tell them from those that the program starts."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator, List, Optional, Set

    from ..walls import Port

OWN_TABLES = "/proc/thread-self/net"
MACHINES_TABLES = "/proc/self/net"  # the supervisor's main thread never enters a sandbox
_LISTENING = {"tcp": "0A", "udp": "07"}  # as Linux's tables spell it
_ACCEPTS_CONNECTIONS, _DATAGRAMS = "00010000", "0002"


def ports(tables: str = OWN_TABLES) -> "Set[Port]":
    if sys.platform == "win32":
        return set(_windows_ports())
    if sys.platform != "linux":
        return set(_netstat_ports())
    return {
        (transport, int(row[1].rpartition(":")[2], 16))
        for transport, state in _LISTENING.items()
        for version in ("", "6")
        for row in _rows(tables, transport + version)
        if row[3] == state
    }


def ports_of(pids: "Set[int]") -> "List[int]":
    """Returns the TCP ports that these processes listen on. Only Linux says whose a port is."""
    if sys.platform != "linux":
        return []
    rows = [row for name in ("tcp", "tcp6") for row in _rows(OWN_TABLES, name) if row[3] == _LISTENING["tcp"]]
    held = {target for pid in (pids if rows else ()) for target in _open_files(pid)}
    return sorted(int(row[1].rpartition(":")[2], 16) for row in rows if "socket:[%s]" % row[9] in held)


def _open_files(pid: int) -> "List[str]":
    try:
        return [os.readlink(entry.path) for entry in list(os.scandir("/proc/%d/fd" % pid))]
    except OSError:
        return []  # it has just ended or closed one, and is looked at again later


def unix_sockets(tables: str = OWN_TABLES) -> "Set[str]":
    """Returns their paths. The name of an abstract one begins with `@`."""
    rows = (row for row in _rows(tables, "unix", 7) if row[7:])
    return {row[7] for row in rows if row[3] == _ACCEPTS_CONNECTIONS or row[4] == _DATAGRAMS}


def abstract_sockets() -> "Set[str]":
    return {name for name in unix_sockets() if name.startswith("@")} if sys.platform == "linux" else set()


class MachinesPorts:
    """`ports()` of the real machine, read at the first question: that takes longer than making a sandbox."""

    def __init__(self) -> None:
        self._ports: "Optional[Set[Port]]" = None

    def __iter__(self) -> "Iterator[Port]":
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())

    def __contains__(self, port: object) -> bool:
        return port in self._read()

    def _read(self) -> "Set[Port]":
        if self._ports is None:
            self._ports = ports(MACHINES_TABLES)
        return self._ports


def _rows(tables: str, name: str, splits: int = -1) -> "List[List[str]]":
    path = os.path.join(tables, name)
    if not os.path.exists(path):
        return []  # as without IPv6
    with open(path, "rb") as file:
        return [line.split(None, splits) for line in os.fsdecode(file.read()).split("\n")[1:-1]]


def _netstat_ports() -> "Iterator[Port]":
    """Reads lines such as `tcp4  0  0  127.0.0.1.5432  *.*  LISTEN`."""
    import subprocess

    for line in subprocess.check_output(["/usr/sbin/netstat", "-an"]).decode("ascii", "replace").splitlines():
        row = line.split()
        if line.startswith(("tcp", "udp")) and row[4] == "*.*" and row[3].rpartition(".")[2].isdigit():
            yield line[:3], int(row[3].rpartition(".")[2])


def _windows_ports() -> "Iterator[Port]":
    import ctypes
    import struct

    helper, size = ctypes.WinDLL("iphlpapi"), 1024 * 1024  # type: ignore[attr-defined]
    # The function, the kind of table, the address family, the size of a row and where its port is.
    for transport, read, kind, family, row_size, offset in (
        ("tcp", helper.GetExtendedTcpTable, 3, 2, 24, 8),
        ("tcp", helper.GetExtendedTcpTable, 3, 23, 56, 20),
        ("udp", helper.GetExtendedUdpTable, 1, 2, 12, 4),
        ("udp", helper.GetExtendedUdpTable, 1, 23, 28, 20),
    ):
        table = ctypes.create_string_buffer(size)
        if read(table, ctypes.byref(ctypes.c_ulong(size)), False, family, kind, 0) == 0:
            for row in range(struct.unpack_from("I", table)[0]):
                yield transport, struct.unpack_from("!H", table, 4 + row * row_size + offset)[0]
