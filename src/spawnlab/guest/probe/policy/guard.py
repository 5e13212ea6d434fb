"""Refuses Python's own writes and connections where the kernel does not, and names what the sandbox has refused.

All but the naming of hosts needs audit hooks, and so Python 3.8.
"""

import errno
import marshal
import sys

from ... import protocol
from ...originals import open_file, os
from .. import hooks, journal, testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Optional, Set, Tuple

    from ...walls import Walls

_DUTIES = os.environ.get(protocol.GUARD, "").split()
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_MAX_RECORDED = 200
# What each event does, with the arguments that are its path and the descriptor of that path's folder.
_WRITES: "Dict[str, Tuple[Tuple[str, int, Optional[int]], ...]]" = {
    "os.mkdir": (("make", 0, 2),),
    "os.symlink": (("make", 1, 2),),
    "os.link": (("alter", 0, 2), ("make", 1, 3)),
    "os.remove": (("remove", 0, 1),),
    "os.rmdir": (("remove", 0, 1),),
    "os.rename": (("remove", 0, 2), ("replace", 1, 3)),
    "shutil.rmtree": (("remove", 0, 1),),
    "_winapi.CopyFile2": (("write", 1, None),),
    "_winapi.CreateJunction": (("make", 1, None),),
    "os.chmod": (("alter", 0, 2),),
    "os.chown": (("alter", 0, 3),),
    "os.utime": (("alter", 0, 3),),
    **dict.fromkeys(("os.truncate", "os.chflags", "os.setxattr", "os.removexattr"), (("alter", 0, None),)),
}
_READS = ("open", "os.listdir", "os.scandir", "os.chdir", "pathlib.Path.glob", "pathlib.Path.rglob")
_CONNECTS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_HEARD = frozenset([*_WRITES, *_READS, *_CONNECTS, "sqlite3.connect", "subprocess.Popen"])

_walls: "Walls"
_recorded: "Set[Tuple[Any, ...]]" = set()
_busy: "Set[int]" = set()  # threads that are judging, which is audited too
_thread_id = sys.modules["_thread"].get_ident


def install() -> None:
    global _walls
    if "lookups" in _DUTIES:
        hooks.after_import("socket", _patch_lookups)
    if "ports" in _DUTIES:
        hooks.after_import("socket", _patch_bind)
    if {"writes", "network", "copy"}.isdisjoint(_DUTIES):
        return
    from ...walls import Walls

    _walls = Walls()
    with open_file(journal.folder + os.sep + protocol.WALLS, "rb") as file:
        vars(_walls).update(marshal.load(file))
    if "copy" in _DUTIES:
        sys.meta_path.insert(0, _ImportsFromTheCopy())
    if "network" in _DUTIES and os.name == "nt":
        hooks.after_import("asyncio.windows_events", _patch_proactor)
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(_hear)


class _ImportsFromTheCopy:
    """An editable install leads to the real folder, whose code may not be the code under test."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        later = (one for one in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(one, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        moved = _walls.in_the_copy(spec.origin) if spec and spec.has_location and spec.origin else None
        if moved and os.access(moved, os.R_OK):
            return sys.modules["_frozen_importlib_external"].spec_from_file_location(name, moved)
        for entry in sys.path if spec is None else ():
            _note_what_the_copy_lacks(entry)
        return spec


def _patch_lookups(socket: "Any") -> None:
    """A lookup that fails is named here, since the sandbox sees only that a name server was asked."""

    def naming(original: "Any") -> "Any":
        def look_up(host: "Any", *args: "Any", **kwargs: "Any") -> "Any":
            try:
                return original(host, *args, **kwargs)
            except socket.gaierror as error:
                hooks.hide_frame(error)
                flags = kwargs.get("flags", args[4] if args[4:] else 0)
                is_about_the_name = error.errno in (socket.EAI_AGAIN, socket.EAI_NONAME, socket.EAI_FAIL)
                if host and is_about_the_name and not flags & socket.AI_NUMERICHOST:
                    name = os.fsdecode(host)
                    is_own = name == socket.gethostname()
                    _record(protocol.Refused(kind="lookup" if is_own else "network", target=name))
                raise

        return look_up

    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex") if hasattr(socket, "gaierror") else ():
        hooks.wrap(socket, name, naming)


def _patch_bind(socket: "Any") -> None:
    """The kernel keeps a port for a minute after its server has closed, unless both it and the next allow reuse."""

    def bind(self: "Any", address: "Any") -> None:
        has_a_port = isinstance(address, tuple) and any(address[1:2])
        if has_a_port and self.family in (socket.AF_INET, socket.AF_INET6) and self.type & socket.SOCK_STREAM:
            self.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            sys.modules["_socket"].socket.bind(self, address)
        except BaseException as error:
            hooks.hide_frame(error)
            raise

    if hasattr(socket, "gaierror"):  # a program may have a module of this name
        socket.socket.bind = hooks.disguise(bind, socket.socket.bind)


def _patch_proactor(events: "Any") -> None:
    """On Windows, asyncio connects without the socket's own method, and so with no audit event."""

    def judging(original: "Any") -> "Any":
        def connect(self: "Any", conn: "Any", address: "Any") -> "Any":
            _hear("socket.connect", (conn, address))
            return original(self, conn, address)

        return connect

    hooks.wrap(events.IocpProactor, "connect", judging)


def _hear(event: str, arguments: "Tuple[Any, ...]") -> None:
    if event in _HEARD and _thread_id() not in _busy:
        _busy.add(_thread_id())
        try:
            error = _judge(event, arguments)
        finally:
            _busy.discard(_thread_id())
        if error:
            raise error


@hooks.contained("guarding the machine")
def _judge(event: str, arguments: "Tuple[Any, ...]") -> "Optional[OSError]":
    if event in _CONNECTS:
        return _judge_connection(*arguments) if "network" in _DUTIES and arguments[1] else None
    writes = _WRITES.get(event, ())
    if event == "sqlite3.connect":
        name, _, options = os.fsdecode(arguments[0]).partition("?")
        arguments = (_database_file(name),)
        is_read_only = "mode=ro" in options or "mode=memory" in options or "immutable=1" in options
        writes = () if is_read_only else (("write", 0, None),)
    elif event == "open" and arguments[2] & _WRITING:
        writes = (("write", 0, None),)
    if "copy" in _DUTIES:
        _note_what_the_copy_lacks(arguments[0])
    for action, path, folder in writes if "writes" in _DUTIES else ():
        descriptor = arguments[folder] if folder and arguments[folder:] else None
        error = _judge_write(action, arguments[path], descriptor)
        if error:
            return error
    return None


def _database_file(name: str) -> "Optional[str]":
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = unquote(urlsplit(name).path)
        name = name[1:] if os.name == "nt" and name[2:3] == ":" else name
    return None if name in ("", ":memory:") else name


def _note_what_the_copy_lacks(path: "Any") -> None:
    if isinstance(path, (str, bytes, os.PathLike)) and "\0" not in os.fsdecode(path):
        real = _walls.missing_from_the_copy(_absolute(os.fsdecode(path)))
        if real:
            _record(protocol.Refused(kind="read", target=real))


def _judge_write(action: str, given: "Any", descriptor: "Optional[int]") -> "Optional[OSError]":
    from ...walls import refusal_of_write

    if not isinstance(given, (str, bytes, os.PathLike)) or "\0" in os.fsdecode(given):
        return None
    path = os.fsdecode(given)
    if descriptor not in (None, -1) and not os.path.isabs(path):
        path = os.path.join("/proc/self/fd/%s" % descriptor, path)
    path = _absolute(path)
    if not path or path.startswith(("/dev/fd/", "/dev/std", "\\\\.\\")):  # what is open already, or a device
        return None
    above, name = os.path.split(path)
    is_followed = action in ("write", "alter")
    path = os.path.realpath(path) if is_followed else os.path.join(os.path.realpath(above), name)
    if not _walls.refuses_write(path) or not os.path.isdir(os.path.dirname(path)):
        return None
    if action not in ("write", "replace") and os.path.lexists(path) == (action == "make"):
        return None  # it is to fail in its own way
    _record(refusal_of_write(path))
    return PermissionError(errno.EACCES, "spawnlab's sandbox refuses this write", given)


def _absolute(path: str) -> str:
    try:
        return os.path.abspath(path[4:] if path.startswith("\\\\?\\") else path)
    except FileNotFoundError:
        return ""  # the working folder has been removed, and nothing is in it


def _judge_connection(socket: "Any", address: "Any") -> "Optional[OSError]":
    refusal = None
    if isinstance(address, tuple) and isinstance(address[0], str) and isinstance(address[-1], int):
        is_udp = socket.type == sys.modules["_socket"].SOCK_DGRAM
        refusal = _walls.refusal_of_address("udp" if is_udp else "tcp", address[0], address[1])
    elif isinstance(address, (str, bytes)):
        path = os.fsdecode(address).replace("\0", "@")
        path = path if path.startswith("@") else os.path.realpath(path)
        refusal = _walls.refusal_of_socket(path) if _walls.is_foreign_socket(path) else None
    _record(refusal)
    if refusal and not refusal.is_withdrawn:
        return ConnectionRefusedError(errno.ECONNREFUSED, "spawnlab's sandbox refuses this connection")
    return None


def _record(refusal: "Optional[protocol.Refused]") -> None:
    if refusal:
        refusal.test = testing.current()
        key = (os.getpid(), refusal.kind, refusal.target, refusal.test, refusal.is_withdrawn)
        if key not in _recorded and (len(_recorded) < _MAX_RECORDED or refusal.test):
            _recorded.add(key)
            journal.record(refusal)
