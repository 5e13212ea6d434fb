"""The level `overlay`: namespaces of the run's own, in which every write goes to a layer that is thrown away.

bubblewrap is not used. It takes longer to start than a short run may lose, and before 0.11 it has no overlays.
"""

import errno
import os
import shutil
import stat

from .. import origins, protocol, scratch
from ..walls import is_within
from . import changes, linux, listeners, network
from .base import Sandbox, on_a_new_thread
from .copying import Copy
from .layers import Layers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional, Sequence

_CAP_SYS_ADMIN = 1 << 21


class Overlay(Sandbox):
    level = "overlay"
    probe_refuses = ("lookups",)
    witness_refuses: "Sequence[protocol.Duty]" = ("writes", "network", "signals")
    isolates_temporary = True
    is_root = False
    in_memory = False  # where the temporary folder's file system cannot hold a layer

    def __init__(self, request: protocol.Request, folder: str, copy: Copy) -> None:
        super().__init__(request, folder, Copy(copy.folder))  # what is copied in a layer goes with it
        self._store = folder + "-layers"
        self._layers = Layers(self._store, self.is_root, self.in_memory)
        self._edited: "changes.Listing" = {}

    @classmethod
    def prepare(cls, home: str) -> None:
        """A process cannot leave a user namespace, so a child tries it first."""
        cls.is_root = _is_root_of_the_machine()
        reading, writing = os.pipe()
        child = os.fork()
        if not child:
            try:
                os.write(writing, cls._try_out(home).encode("utf-8", "replace"))
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading, "rb") as pipe:
            answer = pipe.read().decode()
        os.waitpid(child, 0)
        if answer not in ("disk", "memory"):
            raise OSError(answer or "the trial crashed")
        cls.in_memory = answer == "memory"
        cls._enter_user_namespace()

    def enter(self) -> None:
        request, own = self._request, network.addresses()
        # A socket cannot be reached through a layer.
        sockets = filter(_is_a_socket, listeners.unix_sockets()) if request.network else ()
        opened = [*request.writable, *{os.path.realpath(path) for path in sockets}]
        wanted = [
            request.root,
            os.path.expanduser("~"),
            os.path.dirname(self.folder),
            os.environ.get("TMPDIR"),
        ]
        self._layers.enter([os.path.realpath(path) for path in wanted if path], opened)
        linux.unshare(linux.NEW_IPC | (0 if request.network else linux.NEW_NETWORK))
        if not request.network:
            network.bring_up(own)
        if not self._layers.place_of(self.folder):
            raise OSError(self._layers.obstacle or "no layer can be laid on the temporary folder")
        if not self._layers.has_gaps:  # then no write is refused, and none need be slowed
            self.witness_refuses = ("network", "signals")
        super().enter()

    def changes(self) -> "changes.Changes":
        home = os.path.dirname(self.folder)
        temporary = (
            os.path.realpath(os.environ.get("TMPDIR") or home) if self._request.files is None else home
        )
        caches = os.path.realpath(os.environ.get("XDG_CACHE_HOME") or home)

        def is_skipped(path: str) -> bool:
            if path in (home, self._copy.folder):
                return True
            if is_within(self.work, path):  # the project itself may be kept in a cache, or in TMPDIR
                return False
            is_temporary = os.path.dirname(path) == temporary and not os.path.lexists(self.as_outside(path))
            return is_temporary or path == caches or origins.is_tool_folder(path)

        found = self._layers.changes(is_skipped)
        for path, stamp in self._edited.items():
            if changes.listing(path) == {path: stamp}:
                found.pop(path, None)
        return {**found, **super().changes()}

    def close(self) -> None:
        super().close()
        self._layers.close()
        scratch.remove(self._store)

    def refuses_write(self, path: str) -> bool:
        is_open = is_within(path, *self._request.writable, "/dev", "/proc")
        return not (is_open or self._layers.can_write(path))

    def is_foreign_socket(self, path: str) -> bool:
        if path.startswith("@"):
            machines = listeners.unix_sockets(listeners.MACHINES_TABLES)
            return path in machines and path not in listeners.unix_sockets()
        if is_within(path, *self._request.writable) or not _is_a_socket(self.as_outside(path)):
            return False
        return os.stat(self.as_outside(path)).st_ctime_ns == os.stat(path).st_ctime_ns

    def as_outside(self, path: str) -> str:
        return self._layers.outside(path)

    def rename(self, pid: int, source: str, target: str) -> bool:
        """An ordinary user's layer cannot rename a folder that was there before, and none can rename into another."""
        places = self._places_on_one_disk(source, target)
        if not (places and os.access(os.path.dirname(source), os.W_OK)):
            return False
        if places[0] == places[1] and not (
            os.path.isdir(source) and os.path.lexists(self.as_outside(source))
        ):
            return False
        if places[0] != places[1] and _has_open(pid, source):
            raise OSError(errno.EXDEV, "what it goes on to write would be lost")
        _move(source, target)
        return True

    def link(self, source: str, target: str) -> bool:
        """No link leads from one layer into another. A copy serves the usual purpose, of moving a file into place."""
        places = self._places_on_one_disk(source, target)
        if not places or places[0] == places[1] or os.path.lexists(target) or not os.path.isfile(source):
            return False
        shutil.copy2(source, target)
        return True

    def _places_on_one_disk(self, source: str, target: str) -> "List[str]":
        """Returns the folders of both paths' layers, or nothing if the call would fail outside the sandbox too."""
        places = [place for place in map(self._layers.place_of, (source, target)) if place]
        devices = {os.stat(self.as_outside(place)).st_dev for place in places}
        is_possible = os.path.lexists(source) and os.access(os.path.dirname(target), os.W_OK)
        return places if is_possible and len(places) == 2 and len(devices) == 1 else []

    def _make_work(self) -> str:
        """Runs in the real folder if a layer covers it, and else in a copy."""
        request = self._request
        if request.files is None and self._layers.can_write(request.root):
            for file in request.enclosed:
                self._edit(os.path.join(request.root, file.name), file.data.encode("latin-1"))
            return request.root
        # A copy that is made next to the real folder, in the layer, finds `../data` where the program expects it.
        sibling = os.path.join(os.path.dirname(request.root), os.path.basename(os.path.dirname(self.folder)))
        is_free = not (os.path.lexists(sibling) or is_within(sibling, *request.writable))
        if request.has_neighbours and is_free and self._layers.can_write(sibling):
            self._copy = Copy(sibling, has_real_neighbours=True)
        return super()._make_work()

    def _edit(self, path: str, data: bytes) -> None:
        if is_within(os.path.realpath(path), *self._request.writable):
            raise OSError("a patch cannot be tried, since --writable opens %s" % path)
        with open(path, "wb") as file:
            file.write(data)
        self._edited.update(changes.listing(path))

    def _survey(self) -> None:
        self.walls.ports, self.walls.has_own_loopback = listeners.MachinesPorts(), True

    def _instruct_the_probe(self, duties: "List[protocol.Duty]") -> "Dict[str, str]":
        return super()._instruct_the_probe([duty for duty in duties if duty != "writes"])

    @classmethod
    def _try_out(cls, home: str) -> str:
        """Returns where layers can be kept, `disk` or `memory`, or else why there can be none."""
        problem: "Optional[str]" = None
        try:
            cls._enter_user_namespace()
        except OSError as error:
            return error.strerror or str(error)
        for place in ("disk", "memory"):
            cls.in_memory = place == "memory"
            request = protocol.Request(command=[], probe=None, timeout=None, root=home, files=[])
            trial = cls(request, os.path.join(home, "trial"), Copy(os.path.join(home, "work")))
            try:
                on_a_new_thread(trial.enter)
                return place
            except OSError as error:
                problem = problem or error.strerror or str(error)
            finally:
                trial.close()
        return problem or ""

    @classmethod
    def _enter_user_namespace(cls) -> None:
        """The user stays who they are. The rights that the supervisor gains here end when a program starts."""
        if cls.is_root:
            return
        user, group = os.getuid(), os.getgid()
        maps = {
            "setgroups": "deny",
            "uid_map": "%d %d 1" % (user, user),
            "gid_map": "%d %d 1" % (group, group),
        }
        try:
            linux.unshare(linux.NEW_USERS)
            for name, text in maps.items():  # on Ubuntu, AppArmor refuses only these
                with open("/proc/self/" + name, "w") as file:
                    file.write(text)
        except OSError as error:
            raise OSError(
                "user namespaces are refused, with %s" % errno.errorcode[error.errno or 0]
            ) from None


def _is_root_of_the_machine() -> bool:
    """Root in a container, or in a user's namespace, has only an ordinary user's rights over mounts."""
    with open("/proc/self/status", "rb") as status, open("/proc/self/uid_map", "rb") as users:
        rights = int(status.read().partition(b"CapEff:")[2].split()[0], 16)
        return bool(rights & _CAP_SYS_ADMIN) and users.read().split() == [b"0", b"0", b"4294967295"]


def _is_a_socket(path: str) -> bool:
    return path.startswith("/") and os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode)


def _has_open(pid: int, path: str) -> bool:
    return any(is_within(os.path.realpath(entry.path), path) for entry in os.scandir("/proc/%d/fd" % pid))


def _move(source: str, target: str) -> None:
    """Renames, piece by piece if need be. Within one layer each file keeps its identity, so it can stay open."""
    try:
        os.rename(source, target)
        return
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    if os.path.islink(source) or not os.path.isdir(source):
        arriving = target + ".spawnlab-moving"
        shutil.copy2(source, arriving, follow_symlinks=False)
        try:
            os.rename(arriving, target)
        except OSError:
            os.remove(arriving)
            raise
        os.remove(source)
        return
    if os.path.lexists(target):
        os.rmdir(target)  # it fails just where the rename would
    status = os.stat(source)
    os.mkdir(target)
    for name in os.listdir(source):
        _move(os.path.join(source, name), os.path.join(target, name))
    os.chmod(target, stat.S_IMODE(status.st_mode))
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    os.rmdir(source)
