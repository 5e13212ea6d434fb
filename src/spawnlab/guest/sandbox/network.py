"""The network of an overlay: a loopback that also has the machine's own addresses."""

import ctypes
import fcntl
import socket
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List

_LIST, _SET_FLAGS, _SET_ADDRESS, _SET_MASK = 0x8912, 0x8914, 0x8916, 0x891C
_UP = 0x1
_REQUEST_SIZE = 16 + struct.calcsize("LLHBBB0L")  # of a struct ifreq


def addresses() -> "List[bytes]":
    """Returns the machine's IPv4 addresses, less its loopback's."""
    table = ctypes.create_string_buffer(256 * _REQUEST_SIZE)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        answer = fcntl.ioctl(handle, _LIST, struct.pack("iP", len(table), ctypes.addressof(table)))
    starts = range(20, struct.unpack("iP", answer)[0], _REQUEST_SIZE)
    return sorted({table.raw[start : start + 4] for start in starts if table.raw[start] != 127})


def bring_up(own: "List[bytes]") -> None:
    """A server may bind to whatever the machine's name resolves to, so the loopback gets those addresses too."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH", b"lo", _UP).ljust(_REQUEST_SIZE, b"\0"))
        for number, address in enumerate(own):
            for request, value in ((_SET_ADDRESS, address), (_SET_MASK, b"\xff" * 4)):
                fields = struct.pack("16sHH4s", b"lo:%d" % number, socket.AF_INET, 0, value)
                fcntl.ioctl(handle, request, fields.ljust(_REQUEST_SIZE, b"\0"))
