"""The kernel's table of this process's descriptors, which also shows what native code has opened."""

import _stat as stat
import sys

from ...originals import os
from .. import frames, journal
from . import rendering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Collection, Dict, Iterator, List, Optional, Set, Tuple

_MAX_SEARCHED = 30000  # objects
_NativeMethod = type(str.join)
_is_native: "Dict[int, bool]" = {}  # by a socket's inode


class Descriptor:
    def __init__(self, number: int, kind: str, inode: int) -> None:
        self.number, self.inode = number, inode
        self.kind = kind  # socket, pipe, file, or output for a file that cannot be read

    def path(self) -> str:
        link = "/proc/self/fd/%d" % self.number
        return os.readlink(link) if os.path.islink(link) else ""

    def is_still_open(self) -> bool:
        now = _described(self.number)
        return now is not None and now.inode == self.inode


def table() -> "List[Descriptor]":
    """Without the standard streams, their copies, and the probe's own."""
    numbers = sorted(map(int, os.listdir("/dev/fd"))) if os.path.isdir("/dev/fd") else []
    found = list(filter(None, map(_described, numbers)))
    streams = {one.inode for one in found if one.number < 3}
    return [one for one in found if one.inode not in streams and not one.path().startswith(journal.folder)]


def native_connections(descriptors: "List[Descriptor]") -> "List[Descriptor]":
    """Returns the connected sockets that no socket object of Python's owns, as libpq's."""
    sockets = [one for one in descriptors if one.kind == "socket"]
    new = [one for one in sockets if one.inode not in _is_native]
    connected = [one for one in new if _peer(one.number) is not None]
    owned = owned_by("_socket", "socket") | of_multiprocessing() if connected else set()
    _is_native.update({one.inode: one in connected and one.number not in owned for one in new})
    return [one for one in sockets if _is_native[one.inode]]


def owned_by(module: str, name: str) -> "Set[Optional[int]]":
    """Returns the descriptors of all the instances of a class."""
    import gc

    base = rendering.namespace_of(sys.modules.get(module)).get(name)
    kinds = [base] if isinstance(base, type) else []
    for kind in kinds:
        kinds += type.__subclasses__(kind)
    return {number_of(value) for value in gc.get_referrers(*kinds) if type(value) in kinds}


def of_multiprocessing() -> "Set[Optional[int]]":
    libraries = ("multiprocessing", "multiprocess", "billiard")
    return {number for name in libraries for number in owned_by(name + ".connection", "_ConnectionBase")}


def number_of(value: "Any") -> "Optional[int]":
    """Returns the descriptor that an object holds. Only a `fileno` that is written in C is called."""
    if type(value).__name__ == "Connection" and "_handle" in rendering.namespace_of(value):
        return rendering.namespace_of(value)["_handle"]  # type: ignore[no-any-return]
    for kind in type(value).__mro__:
        if type(vars(kind).get("fileno")) is _NativeMethod:
            try:
                return int(vars(kind)["fileno"](value))
            except Exception:
                return None  # it is closed, and each library has an error of its own for that
    return None


def holders(numbers: "Collection[int]") -> "Dict[int, Tuple[str, Any]]":
    """Returns, for each descriptor that is found, the variable of own code that leads to it and its object."""
    found: "Dict[int, Tuple[str, Any]]" = {}
    for name, value in reachable(_own_variables()) if numbers else ():
        number = number_of(value)
        if number is not None and number in numbers:
            found.setdefault(number, (name, value))
            if len(found) == len(numbers):
                break
    return found


def reachable(variables: "List[Tuple[str, Any]]") -> "Iterator[Tuple[str, Any]]":
    """Yields the objects that these variables lead to, the nearest first, each with its variable's name."""
    import gc

    pending, seen = list(variables), set()
    for name, value in pending:
        if id(value) not in seen and type(value) not in rendering.ATOMS:
            seen.add(id(value))
            yield name, value
            is_code = type(value) in (rendering.Function, rendering.Method) or rendering.is_class(value)
            if not (is_code or issubclass(type(value), rendering.Module)) and len(pending) < _MAX_SEARCHED:
                pending += [(name, held) for held in gc.get_referents(value)[:200]]


def describe(descriptor: Descriptor) -> str:
    if descriptor.kind in ("file", "output"):
        return "the open file %s" % os.path.basename(descriptor.path())
    if descriptor.kind == "pipe":
        return "a pipe"
    return "a listening socket" if _peer(descriptor.number) is None else "a connected socket"


def _own_variables() -> "List[Tuple[str, Any]]":
    from . import reach, state

    own = [one for one in frames.stack(sys._getframe()) if frames.origin(one.f_code.co_filename) == "own"]
    modules = [vars(sys.modules[name]) for name in state.own_modules()]
    found = [(reach.full_name(held, name), value) for held in modules for name, value in list(held.items())]
    found += [
        pair
        for frame in own[::-1]
        if frame.f_locals is not frame.f_globals
        for pair in frame.f_locals.items()
    ]
    return [(name, value) for name, value in found if "__" not in name]


def _described(number: int) -> "Optional[Descriptor]":
    try:
        status = os.fstat(number)
    except OSError:
        return None  # the listing's own descriptor
    if stat.S_ISSOCK(status.st_mode) or stat.S_ISFIFO(status.st_mode):
        return Descriptor(number, "socket" if stat.S_ISSOCK(status.st_mode) else "pipe", status.st_ino)
    if not stat.S_ISREG(status.st_mode):
        return None
    return Descriptor(number, "file" if _is_readable(number) else "output", status.st_ino)


def _is_readable(number: int) -> bool:
    try:
        os.pread(number, 0, 0)
    except OSError:
        return False
    return True


def _peer(number: int) -> "Any":
    """Returns None for a socket that is not connected."""
    import _socket

    # A socket object may make its descriptor non-blocking, and that would reach the program's too.
    timeout = _socket.getdefaulttimeout()
    _socket.setdefaulttimeout(None)
    probe = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, number)
    _socket.setdefaulttimeout(timeout)
    try:
        return probe.getpeername()
    except OSError:
        return None
    finally:
        probe.detach()
