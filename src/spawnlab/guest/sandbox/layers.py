"""The file system of an overlay: every path is the real one, seen through a layer or else read-only."""

import errno
import filecmp
import itertools
import os
import stat

from ..walls import SHARED_MEMORY, is_within
from . import changes, linux, mounts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Dict, List, Optional, Sequence

    from .changes import Changes, Stamp

_STAY_WRITABLE = ("/proc", "/dev/pts")  # a device can be written on a read-only mount too


class Layers:
    """Moves the calling thread into a file system of its own, with the layers kept in `store`."""

    def __init__(self, store: str, is_root: bool, in_memory: bool) -> None:
        self._store, self._is_root, self._in_memory = store, is_root, in_memory
        self._top = os.path.join(store, "top")
        self._descriptors: "List[int]" = []
        self._numbers = itertools.count()
        self._uppers: "Dict[str, Optional[str]]" = {}  # by mount point; None where it is read-only
        self.has_gaps = not is_root  # whether some of the user's files are read-only
        self.obstacle: "Optional[str]" = None  # why the latest layer could not be laid

    def enter(self, wanted: "Sequence[str]", opened: "Sequence[str]") -> None:
        """Lays the layers, also over the `wanted` folders. The `opened` paths are the real ones, and writable."""
        self._outside = self._held("/")
        linux.unshare(linux.NEW_MOUNTS)
        linux.mount(None, "/", linux.RECURSIVE | linux.PRIVATE)
        machine = mounts.visible()
        places = [] if self._is_root else mounts.places_for_a_user(machine, wanted)
        for folder in (self._store, os.path.join(self._store, "memory")):
            os.mkdir(folder)
            if self._in_memory or folder != self._store:
                linux.mount("tmpfs", folder, 0, "tmpfs", "mode=700")
        os.mkdir(self._top)
        self._stored = self._held(self._store)
        self._mount_all(machine)
        for place in places:
            self._try_to_lay(place)
        if self._is_root:
            linux.mount("/proc/sys", self._top + "/proc/sys", linux.BIND)
            linux.mount(None, self._top + "/proc/sys", linux.BIND | linux.REMOUNT | linux.READ_ONLY)
        # An opened folder may hold the store, and must not bring a second view of the whole machine with it.
        linux.mount(None, self._top, linux.UNBINDABLE)
        for path in opened:
            linux.mount(path, self._top + path, linux.BIND | linux.RECURSIVE)
        linux.mount(None, self._top, linux.PRIVATE)
        linux.make_it_the_root(self._top)

    def outside(self, path: str) -> str:
        """Returns a path by which the real file is seen from inside."""
        return self._outside + path

    def place_of(self, path: str) -> "Optional[str]":
        """Returns the folder whose layer holds this path, or None if the path is read-only."""
        place = mounts.nearest(path, self._uppers)
        return place if self._uppers.get(place) else None

    def can_write(self, path: str) -> bool:
        place = self.place_of(path)
        return place is not None and (self._is_root or mounts.is_ours_below(place, path))

    def changes(self, is_skipped: "Callable[[str], bool]") -> "Changes":
        """Returns what the layers hold, less the folders that are skipped. It never looks at an untouched file."""
        found: "Changes" = {}
        pending = [
            (place, upper) for place, upper in self._uppers.items() if upper and place != SHARED_MEMORY
        ]
        while pending:
            folder, upper = pending.pop()
            for entry in list(os.scandir(upper)):
                path = os.path.join(folder, entry.name)
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_skipped(path):
                    continue
                if is_folder and _is_a_folder(self.outside(path)) and not _hides_the_real_one(entry.path):
                    pending.append((path, entry.path))
                else:
                    found.update(self._compared(path, is_skipped))
        return found

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _compared(self, path: str, is_skipped: "Callable[[str], bool]") -> "Changes":
        start = len(self._outside)
        real = changes.listing(self.outside(path), lambda folder: is_skipped(folder[start:]))
        before, after = (
            {name[start:]: stamp for name, stamp in real.items()},
            changes.listing(path, is_skipped),
        )
        for name, now in after.items():
            # Merely opening a file for writing copies it into the layer.
            if (
                before.get(name)
                and before[name]._replace(touched=now.touched) == now
                and self._has_its_contents(name, now)
            ):
                before[name] = now
        return changes.between(before, after)

    def _has_its_contents(self, path: str, stamp: "Stamp") -> bool:
        is_small_file = (
            stat.S_ISREG(stamp.mode) and stamp.size <= changes.MAX_TEXT and os.access(path, os.R_OK)
        )
        filecmp.clear_cache()
        return not is_small_file or filecmp.cmp(path, self.outside(path), shallow=False)

    def _held(self, folder: str) -> str:
        """Returns a path that leads to this folder for as long as the layers last."""
        self._descriptors.append(os.open(folder, os.O_PATH))
        return "/proc/self/fd/%d" % self._descriptors[-1]

    def _mount_all(self, machine: "Sequence[mounts.Mount]") -> None:
        """Root can lay a layer on each whole mount. The rest are bound, each with all that is below it."""
        for mount in machine:
            is_there = mount.point != "/" and self.place_of(os.path.dirname(mount.point)) is None
            may_be_written = mount.holds_files and mount.is_writable
            if (
                self._is_root
                and may_be_written
                and os.path.isdir(mount.point)
                and self._try_to_lay(mount.point)
            ):
                continue
            self.has_gaps |= may_be_written
            self._uppers[mount.point] = None
            target = self._top + mount.point
            try:
                if not is_there:
                    linux.mount(mount.point, target, linux.BIND | linux.RECURSIVE)
                if mount.is_writable and mount.point not in _STAY_WRITABLE:
                    linux.mount(None, target, linux.BIND | linux.REMOUNT | linux.READ_ONLY | mount.flags)
            except OSError as error:
                # What cannot be reached from here cannot be reached by the program either.
                if error.errno not in (errno.EACCES, errno.ENOENT, errno.ENOTCONN, errno.ESTALE):
                    raise

    def _try_to_lay(self, place: str) -> bool:
        """Returns False where the file system takes no layer, as FAT does not."""
        name = os.path.join("memory" if is_within(place, SHARED_MEMORY) else "", str(next(self._numbers)))
        upper = os.path.join(self._stored, name)
        self._uppers[place] = None
        os.mkdir(upper)
        os.mkdir(upper + "-work")
        # Options cannot hold every character that a path can, and a descriptor's path holds none of those.
        lower = os.open(place, os.O_PATH)
        try:
            status = os.fstat(lower)
            os.chmod(upper, stat.S_IMODE(status.st_mode) | (0 if self._is_root else stat.S_IRWXU))
            if self._is_root:
                os.chown(upper, status.st_uid, status.st_gid)
            options = "lowerdir=/proc/self/fd/%d,upperdir=%s,workdir=%s-work,volatile," % (
                lower,
                upper,
                upper,
            )
            options += "redirect_dir=on,index=off" if self._is_root else "userxattr"
            linux.mount("overlay", self._top + place, 0, "overlay", options)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            self.obstacle = error.strerror
            return False
        finally:
            os.close(lower)
        self._uppers[place] = upper
        return True


def _is_a_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _hides_the_real_one(upper: str) -> bool:
    """Returns whether a folder of a layer was made anew or renamed, as overlayfs marks it."""
    return any(name.endswith((".overlay.opaque", ".overlay.redirect")) for name in os.listxattr(upper))
