"""A real copy of the folder. It is kept from run to run, and only what differs is copied again."""

import errno
import os
import re
import shutil
import stat
import tempfile
from collections import namedtuple

from .. import origins, protocol, scratch
from ..walls import Walls, is_within, mirrored
from . import changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional, Sequence, Tuple

    Entries = Dict[str, "Entry"]  # by path

# What a path of the copy is to be. The `content` of a `file` is the path of its source, that of `data` is its bytes,
# and that of a `link` its destination. `stamp` has the mode to give it, and shows when a source has changed.
Entry = namedtuple("Entry", ["kind", "content", "stamp"])
MAX_NEIGHBOURS = 2000  # files and folders
MAX_NEIGHBOURS_BYTES = 32 * 1024 * 1024
FOLDER = Entry("folder", None, None)
# These name the real work tree, or say that there is none.
_NOT_FOR_A_COPY = re.compile(rb"(?mi)^\s*(worktree\s*=.*|bare\s*=\s*true)\s*$")


class Copy:
    def __init__(self, folder: str, has_real_neighbours: bool = False) -> None:
        self.folder = folder
        self._has_real_neighbours = has_real_neighbours
        self._work = folder
        self._entries: "Entries" = {}
        self._stamps: "changes.Listing" = {}

    def fill(self, request: protocol.Request, walls: Walls) -> str:
        """Makes the copy hold what the request asks for, and returns the folder to run in."""
        if request.files is None and is_within(request.root, *request.writable):
            if request.enclosed:
                raise OSError("a patch cannot be tried, since --writable opens the whole folder")
            self.update({})
            return request.root
        if request.files is None:
            work, entries = mirrored(self.folder, request.root), self._whole(request, walls)
        else:
            copies_neighbours = request.has_neighbours and not self._has_real_neighbours
            work = mirrored(self.folder, request.root) if copies_neighbours else self.folder
            entries = self._whole(request, walls) if copies_neighbours else {}
            entries.update(
                (_below(work, name), followed(request.root, source)) for name, source in request.files
            )
        for file in request.enclosed:
            path = _below(work, file.name)
            entries[path] = holding(file.data.encode("latin-1"), _mode_of(file, entries.get(path)))
        self.update({work: FOLDER, **entries})
        self._work = work
        return work

    def update(self, entries: "Entries") -> None:
        """Removes what is not wanted or has changed on either side, and copies what is then missing."""
        entries = _with_parents(entries, self.folder)
        self._stamps, before = {}, self._stamps
        for path, now in changes.listing(self.folder).items():  # a folder comes before its contents
            if path in entries and (entries[path], now) == (self._entries.get(path), before.get(path)):
                if os.path.dirname(path) in self._stamps or path == self.folder:
                    self._stamps[path] = now
            elif os.path.lexists(path):
                scratch.remove(path)
        self._entries = entries
        missing = sorted(path for path in entries if path not in self._stamps)
        _ensure_room(
            sum(entries[path].stamp.size for path in missing if entries[path].kind == "file"), self.folder
        )
        for path in missing:
            if _make(path, entries[path]):
                self._stamps[path] = changes.stamp(os.lstat(path))

    def changes(self) -> "changes.Changes":
        if not self._stamps:
            return {}
        skipped: "List[str]" = []

        def is_skipped(folder: str) -> bool:
            # The project itself may be kept in a cache, or in an environment.
            if origins.is_tool_folder(folder) and not is_within(self._work, folder):
                skipped.append(folder)
            return skipped[-1:] == [folder]

        found = changes.between(self._stamps, changes.listing(self.folder, is_skipped))
        gone = [path for path, change in found.items() if change == ("removed", True)]
        skipped += [path for path in gone if os.path.basename(path) in origins.TOOL_FOLDERS]
        return {path: change for path, change in found.items() if not is_within(path, *skipped)}

    def _whole(self, request: protocol.Request, walls: Walls) -> "Entries":
        """Lists the folder with its repository, and with its neighbours if those are small.

        Where the request names the folder's files, only what is around the folder is listed.
        """
        top = _top_of_the_repository(request.root)
        walls.mirror, walls.copied = self.folder, top
        apart = [*request.writable, *([] if request.files is None else [request.root])]
        found, walls.left_out = _Walk(top, apart).whole()
        parent = os.path.dirname(top)
        if top == request.root and not _is_shared(parent):
            neighbours = _Walk(parent, [top, *request.writable]).if_small()
            if neighbours:
                found, walls.left_out = {**neighbours[0], **found}, [*walls.left_out, *neighbours[1]]
                walls.copied = parent
        for path, entry in found.items():
            if entry.kind == "link":
                found[path] = _link(_leading_as_before(path, entry.content, walls))
        # The user has opened these, and a relative path must lead to them too.
        opened = [path for path in request.writable if is_within(path, walls.copied) or os.name != "nt"]
        for path in opened:
            if not is_within(os.path.dirname(path), *opened):
                found[path] = _link(path)
        return {mirrored(self.folder, path): entry for path, entry in found.items()}


class _Walk:
    """Lists what a copy of a folder holds, and what it leaves out."""

    def __init__(self, top: str, apart: "Sequence[str]") -> None:
        self._apart = set(apart)
        self._pending = [] if top in apart else [top]
        self._found: "Entries" = {top: FOLDER}
        self._left_out: "List[str]" = []
        self._bytes = 0

    def whole(self) -> "Tuple[Entries, List[str]]":
        while self._pending:
            self._step()
        return self._found, self._left_out

    def if_small(self) -> "Optional[Tuple[Entries, List[str]]]":
        while self._pending:
            self._step()
            if len(self._found) > MAX_NEIGHBOURS or self._bytes > MAX_NEIGHBOURS_BYTES:
                return None
        return self._found, self._left_out

    def _step(self) -> None:
        folder = self._pending.pop()
        for entry in list(os.scandir(folder)) if os.access(folder, os.R_OK | os.X_OK) else ():
            path = entry.path
            if path in self._apart or entry.name == "__pycache__":
                continue
            if entry.name == ".git":
                self._found.update(repository(folder))
            elif entry.is_symlink():
                self._found[path] = _link(os.readlink(path))
            elif entry.is_dir() and not (origins.is_environment(path) or scratch.is_scratch(path)):
                self._found[path] = FOLDER
                self._pending.append(path)
            elif entry.is_file():
                self._add_file(entry)
            else:
                self._left_out.append(path)

    def _add_file(self, entry: "os.DirEntry[str]") -> None:
        try:
            stamp = changes.stamp(entry.stat())
        except FileNotFoundError:
            return  # it has just gone
        self._found[entry.path] = Entry("file", entry.path, stamp)
        self._bytes += stamp.size


def repository(work_tree: str) -> "Entries":
    """Lists a `.git` folder that stands alone, also where the real one is a file that leads elsewhere."""
    target = own = os.path.join(work_tree, ".git")
    if os.path.isfile(own):  # a worktree or a submodule
        own = os.path.join(work_tree, _first_line(own).partition("gitdir:")[2].strip())
    if not os.path.isfile(os.path.join(own, "HEAD")):
        return {}
    pointer = os.path.join(own, "commondir")
    sources = [os.path.join(own, _first_line(pointer)), own] if os.path.isfile(pointer) else [own]
    found: "Entries" = {}
    for source in map(os.path.realpath, sources):
        apart = [os.path.join(source, name) for name in ("worktrees", "commondir", "gitdir")]
        found.update(
            (target + path[len(source) :], one) for path, one in _Walk(source, apart).whole()[0].items()
        )
    config = found.get(os.path.join(target, "config"), FOLDER)
    if config.kind == "file":
        with open(config.content, "rb") as file:
            found[os.path.join(target, "config")] = holding(_NOT_FOR_A_COPY.sub(b"", file.read()))
    return found


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline()).strip()


def _top_of_the_repository(root: str) -> str:
    """Returns the folder itself if it is in none."""
    folder = root
    while not _is_shared(folder):
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
        folder = os.path.dirname(folder)
    return root


def _is_shared(folder: str) -> bool:
    """Returns whether it is the home folder, the temporary one or the top, which hold much that is no project's."""
    places = (os.path.expanduser("~"), tempfile.gettempdir(), "/tmp")
    return os.path.dirname(folder) == folder or any(
        os.path.normcase(os.path.realpath(place)) == os.path.normcase(folder) for place in places
    )


def _below(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def followed(root: str, name: str) -> Entry:
    """Returns the entry for a file or an empty folder, or for what a link leads to."""
    source = os.path.join(root, name)
    stamp = changes.stamp(os.stat(source))
    return (
        FOLDER
        if stat.S_ISDIR(stamp.mode)
        else Entry("file", source, stamp._replace(mode=stamp.mode | stat.S_IWUSR))
    )


def holding(data: bytes, mode: int = 0o644) -> Entry:
    return Entry("data", data, changes.Stamp(mode, len(data), 0, 0))


def _link(destination: str) -> Entry:
    return Entry("link", destination, None)


def _leading_as_before(path: str, destination: str, walls: Walls) -> str:
    """Returns a link's destination in the copy: the copy of what it led to if there is one, and else the real thing."""
    real = os.path.normpath(os.path.join(os.path.dirname(path), destination))
    copied = walls.in_the_copy(real)
    return destination if copied and not os.path.isabs(destination) else copied or real


def _mode_of(file: protocol.EnclosedFile, replaced: "Optional[Entry]") -> int:
    if replaced and replaced.kind == "file":
        return stat.S_IMODE(replaced.stamp.mode)
    return 0o755 if file.executable else 0o644


def _with_parents(entries: "Entries", top: str) -> "Entries":
    whole = dict(entries)
    for path in entries:
        while path != top:
            path = os.path.dirname(path)
            if whole.get(path) == FOLDER:
                break
            # Also in place of a link, through which a file would be written outside the copy.
            whole[path] = FOLDER
    return whole


def _ensure_room(size: int, folder: str) -> None:
    free = shutil.disk_usage(os.path.dirname(folder)).free if size > changes.MAX_TEXT else size
    if size > free:
        problem = "a copy of the folder takes %d MB, and %d MB are free" % (size // 10**6, free // 10**6)
        raise OSError(errno.ENOSPC, problem)


def _make(path: str, entry: Entry) -> bool:
    """Returns False for what cannot be copied, and what the program could not have read either."""
    if entry == FOLDER:
        os.mkdir(path)
    elif entry.kind == "link":
        os.symlink(entry.content, path)
    elif entry.kind == "data":
        with open(path, "wb") as file:
            file.write(entry.content)
        os.chmod(path, entry.stamp.mode)
    elif os.access(entry.content, os.R_OK):
        shutil.copyfile(entry.content, path)
        os.utime(path, ns=(entry.stamp.modified, entry.stamp.modified))
        os.chmod(path, stat.S_IMODE(entry.stamp.mode))
    else:
        return False
    return True
