"""Which files of a folder a run made, changed or removed."""

import os
import stat
from binascii import crc32

from .. import origins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Iterator, List, Optional, Tuple

    from .effects import Spool

    Listing = Dict[str, Optional[Tuple[int, int, int]]]  # None for a folder

_MAX_TEXT = 16 * 1024 * 1024  # a larger file is compared like a binary one
_CHUNK = 1024 * 1024


class Watched:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._before = _listing(folder)

    def changes(self) -> "List[Tuple[str, str]]":
        """Each name, with `made`, `changed` or `removed`."""
        before, now = self._before, _listing(self._folder)
        found = [(name, "removed") for name in before if name not in now]
        found += [(name, "made") for name in now if name not in before]
        return sorted(found + [(name, "changed") for name in now if before.get(name, now[name]) != now[name]])

    def describe(self, changes: "List[Tuple[str, str]]", spool: "Spool") -> None:
        for name, change in changes:
            prefix = os.fsencode(name) if os.name != "nt" else name.encode("utf-8", "replace")
            spool.write(b"%s was %s\n" % (prefix, change.encode()))
            if change != "removed":
                for line in _contents(os.path.join(self._folder, name)):
                    spool.write(b"%s: %s\n" % (prefix, line))


def _listing(folder: str) -> "Listing":
    found: "Listing" = {}
    pending = [("", folder)]
    while pending:
        prefix, path = pending.pop()
        try:
            for entry in os.scandir(path):
                if not entry.is_dir(follow_symlinks=False):
                    status = entry.stat(follow_symlinks=False)
                    if not entry.name.startswith(".coverage"):
                        found[prefix + entry.name] = (status.st_size, status.st_mtime_ns, status.st_ino)
                elif not origins.is_tool_folder(entry.path):
                    found[prefix + entry.name + "/"] = None
                    pending.append((prefix + entry.name + "/", entry.path))
        except OSError:
            continue  # a folder that may not be read, or that is going, has nothing to compare
    return found


def _contents(path: str) -> "Iterator[bytes]":
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            yield b"<a link to %s>" % os.fsencode(os.readlink(path))
        elif stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                is_text = status.st_size <= _MAX_TEXT and b"\0" not in file.read(8192)
                file.seek(0)
                if is_text:
                    yield from (line.rstrip(b"\r\n") for line in file)
                    return
                digest = 0
                for chunk in iter(lambda: file.read(_CHUNK), b""):
                    digest = crc32(chunk, digest)
                yield b"<%d bytes #%08x>" % (status.st_size, digest)
    except OSError as error:
        yield b"<it cannot be read: %s>" % str(error.strerror).encode("utf-8", "replace")
