"""Linux's system calls that Python has no function for."""

import ctypes
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Optional

NEW_MOUNTS, NEW_IPC, NEW_USERS, NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
READ_ONLY, REMOUNT, BIND, RECURSIVE, PRIVATE = 0x1, 0x20, 0x1000, 0x4000, 0x40000
UNBINDABLE = 0x20000
_DETACH = 2
_NO_NEW_PRIVILEGES = 38

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: "Any", doing: str = "") -> int:
    """Calls a function of the C library, and raises OSError if it fails."""
    plain = [
        os.fsencode(one) if isinstance(one, str) else ctypes.c_long(one) if isinstance(one, int) else one
        for one in arguments
    ]
    result: int = getattr(_libc, name)(*plain)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, "%s: %s" % (doing or name, os.strerror(number)))
    return result


def unshare(namespaces: int) -> None:
    call("unshare", namespaces, doing="cannot make namespaces")


def mount(source: "Optional[str]", point: str, flags: int, kind: str = "", options: str = "") -> None:
    call("mount", source, point, kind or None, flags, options or None, doing="cannot mount " + point)


def make_it_the_root(folder: str) -> None:
    """Makes a mount the top of this thread's file system, and lets go of all the others."""
    os.chdir(folder)
    call("pivot_root", ".", ".")
    call("umount2", ".", _DETACH)
    os.chdir("/")


def forbid_new_privileges() -> None:
    """Landlock and seccomp ask for this. It keeps `sudo` from working."""
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
