"""The machine's mounts, and the folders on which an overlay can lay its layers."""

import os
import re

from ..walls import SHARED_MEMORY, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Iterator, List, Sequence

_OF_THE_KERNEL = ("/proc", "/sys", "/dev")
_NOT_FOR_LAYERS = ("autofs", "nsfs", "rpc_pipefs", "fuse.portal", "fuse.gvfsd-fuse")
# A user's namespace may not take these off a mount, so a remount has to repeat them.
_FLAGS = {"nosuid": 2, "nodev": 4, "noexec": 8, "noatime": 1024, "nodiratime": 2048, "relatime": 1 << 21}
_SEARCHED_LEVELS = 2


class Mount:
    def __init__(self, line: str) -> None:
        """Reads a line of /proc/PID/mountinfo."""
        fields = line.split(" ")
        options = fields[5].split(",")
        self.id, self.parent = fields[:2]
        self.point = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code.group(1), 8)), fields[4])
        self.flags = sum(_FLAGS.get(option, 0) for option in options)
        self.is_writable = "rw" in options
        is_the_kernels = is_within(self.point, *_OF_THE_KERNEL) and not is_within(self.point, SHARED_MEMORY)
        self.holds_files = not is_the_kernels and fields[fields.index("-") + 1] not in _NOT_FOR_LAYERS


def visible() -> "List[Mount]":
    """Returns the mounts that no other covers, each after the one that it is in."""
    with open("/proc/thread-self/mountinfo", "rb") as file:
        mounts = [Mount(line) for line in os.fsdecode(file.read()).split("\n") if line]
    covered = {(mount.parent, mount.point) for mount in mounts}
    by_id = {mount.id: mount for mount in mounts}
    found: "Dict[str, Mount]" = {}
    for mount in sorted(mounts, key=lambda mount: mount.point):
        if (mount.id, mount.point) in covered and mount.id != mount.parent:
            continue
        below = mount
        while below.parent in by_id and by_id[below.parent].point == mount.point and below.parent != below.id:
            below = by_id[below.parent]
        if not found or holder(mount.point, found).id == below.parent:
            found[mount.point] = mount
    return list(found.values())


def holder(path: str, mounts: "Dict[str, Mount]") -> Mount:
    return mounts[nearest(path, mounts)]


def nearest(path: str, folders: "Dict[str, Any]") -> str:
    """Returns the path, or the nearest folder above it that is among these. The last resort is `/`."""
    while path not in folders and path != "/":
        path = os.path.dirname(path)
    return path


def places_for_a_user(mounts: "Sequence[Mount]", wanted: "Sequence[str]") -> "List[str]":
    """Returns the folders for an ordinary user's layers, each after those that it is in.

    Such a user cannot lay one on a folder that has a mount below it, nor write through one to anything below
    a folder of another's. So the layers go on the highest folders that the user may write to: those near the
    top, the mounts themselves, and those on the way to the `wanted` ones.
    """
    by_point = {mount.point: mount for mount in mounts}

    def can_be_written(folder: str) -> bool:
        mount = holder(folder, by_point)
        return (
            mount.holds_files and mount.is_writable and os.access(folder, os.W_OK) and os.path.isdir(folder)
        )

    def search(folder: str, depth: int) -> "Iterator[str]":
        is_writable = can_be_written(folder)
        if is_writable and not any(point.startswith(folder.rstrip("/") + "/") for point in by_point):
            yield folder
        elif depth < _SEARCHED_LEVELS or (is_writable and any(is_within(one, folder) for one in wanted)):
            for inner in _folders_in(folder) if holder(folder, by_point).holds_files else ():
                yield from search(inner, depth + 1)

    found = set(search("/", 0))
    for start in [*by_point, *(above for one in wanted for above in _from_the_top(one))]:
        if not any(is_within(start, place) and is_ours_below(place, start) for place in found):
            found.update(search(start, _SEARCHED_LEVELS))
    return sorted(found)


def is_ours_below(place: str, path: str) -> bool:
    """Returns whether this user and their own group own all that is there of a path, from below `place` on."""
    while len(path) > len(place):
        if os.path.lexists(path):
            status = os.lstat(path)
            if (status.st_uid, status.st_gid) != (os.getuid(), os.getgid()):
                return False
        path = os.path.dirname(path)
    return True


def _from_the_top(path: str) -> "List[str]":
    return [*_from_the_top(os.path.dirname(path)), path] if path != "/" else []


def _folders_in(folder: str) -> "List[str]":
    try:
        return [entry.path for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []  # the user may not look there
