"""Which files a run made, changed or removed, and their contents as lines to compare."""

import os
import stat
from binascii import crc32
from collections import namedtuple

from .. import origins, scratch
from ..walls import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, Iterator, Tuple

    Listing = Dict[str, "Stamp"]  # by path
    Changes = Dict[
        str, Tuple[str, bool]
    ]  # by path: `made`, `changed` or `removed`, and whether it is a folder

MAX_TEXT = 16 * 1024 * 1024  # a larger file is compared like a binary one
_CHUNK = 1024 * 1024
_SQLITE = b"SQLite format 3\0"
_BESIDE_A_DATABASE = ("-wal", "-shm", "-journal")
_LONGEST_VALUE = 200

# What shows that a file has changed. `touched` is its ctime, which no program can set back.
Stamp = namedtuple("Stamp", ["mode", "size", "modified", "touched"])


class Watched:
    def __init__(self, path: str) -> None:
        self._path = path
        self._before = listing(path, _is_no_effect)

    def changes(self) -> "Changes":
        return between(self._before, listing(self._path, _is_no_effect))


def _is_no_effect(folder: str) -> bool:
    """spawnlab's own folders are in an opened folder if that is the temporary one."""
    return origins.is_tool_folder(folder) or scratch.is_scratch(folder)


def stamp(status: os.stat_result) -> Stamp:
    if stat.S_ISDIR(status.st_mode):
        return Stamp(status.st_mode, 0, 0, 0)
    return Stamp(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def listing(top: str, is_skipped: "Callable[[str], bool]" = lambda folder: False) -> "Listing":
    """Lists a file, or a folder with all that is below it. No link is followed."""
    found: "Listing" = {}
    pending = [top]
    while pending:
        path = pending.pop()
        try:
            status = os.lstat(path)
            is_folder = stat.S_ISDIR(status.st_mode)
            if not (is_folder and path != top and is_skipped(path)):
                found[path] = stamp(status)
                pending += [entry.path for entry in os.scandir(path)] if is_folder else []
        except OSError:
            continue  # what may not be read, or is not there, has nothing to compare
    return found


def between(before: "Listing", after: "Listing") -> "Changes":
    found = {path: ("removed", stat.S_ISDIR(before[path].mode)) for path in before if path not in after}
    for path, now in after.items():
        if before.get(path) != now:
            found[path] = ("changed" if path in before else "made", stat.S_ISDIR(now.mode))
    return found


def describe(changes: "Changes", work: str) -> "Iterator[bytes]":
    """Yields a line for each change, and one for each line of a file or row of a database."""
    changes = _without_side_files(changes)
    named = {_name(path, work) + "/" * changes[path][1]: path for path in changes}
    for name, path in sorted(named.items()):
        prefix = os.fsencode(name) if os.name != "nt" else name.encode("utf-8", "replace")
        yield b"%s was %s\n" % (prefix, changes[path][0].encode())
        for line in _contents(path) if changes[path][0] != "removed" else ():
            yield b"%s: %s\n" % (prefix, line)


def _without_side_files(changes: "Changes") -> "Changes":
    """A change to SQLite's log is one to its database. coverage.py's data is no effect of the program."""
    kept: "Changes" = {}
    for path, change in changes.items():
        database = path.rpartition("-")[0]
        if path.endswith(_BESIDE_A_DATABASE) and _is_a_database(database):
            if path.endswith("-wal") and change[0] != "removed" and os.path.getsize(path):
                kept.setdefault(database, ("changed", False))
        elif not os.path.basename(path).startswith(".coverage"):
            kept[path] = change
    return kept


def _name(path: str, work: str) -> str:
    """Names a path from the working folder if it is near, and else from the home folder or in full."""
    home, parent = os.path.realpath(os.path.expanduser("~")), os.path.dirname(work)
    if is_within(path, work):
        name = os.path.relpath(path, work)
    elif is_within(path, home) and home != os.path.dirname(home):
        name = os.path.join("~", os.path.relpath(path, home))
    else:
        is_near = is_within(path, parent) and parent != os.path.dirname(parent)
        name = os.path.relpath(path, work) if is_near else path
    return name.replace(os.sep, "/")


def _contents(path: str) -> "Iterator[bytes]":
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            yield b"<a link to %s>" % os.fsencode(os.readlink(path))
        elif stat.S_ISREG(status.st_mode):
            yield from _rows(path) if _is_a_database(path) else _lines(path)
    except OSError as error:
        yield b"<it cannot be read: %s>" % str(error.strerror).encode("utf-8", "replace")


def _lines(path: str) -> "Iterator[bytes]":
    size = os.path.getsize(path)
    with open(path, "rb") as file:
        is_text = size <= MAX_TEXT and b"\0" not in file.read(8192)
        file.seek(0)
        if is_text:
            yield from (line.rstrip(b"\r\n") for line in file)
            return
        digest = 0
        for chunk in iter(lambda: file.read(_CHUNK), b""):
            digest = crc32(chunk, digest)
        yield b"<%d bytes #%08x>" % (size, digest)


def _is_a_database(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _rows(path: str) -> "Iterator[bytes]":
    """Yields each table's definition and its rows, in an order that does not depend on which process came first."""
    try:
        import sqlite3
    except ImportError:  # this Python was built without it
        yield from _lines(path)
        return
    from urllib.parse import quote

    address = "file:" + quote(os.fsencode(path.replace(os.sep, "/")), safe="/:")
    try:
        database = sqlite3.connect(address + "?mode=ro", uri=True)
        try:
            yield from _dump(database)
        finally:
            database.close()
    except sqlite3.Error:  # it is damaged, locked, or needs an extension
        yield from _lines(path)


def _dump(database: "Any") -> "Iterator[bytes]":
    database.text_factory = lambda data: data.decode("utf-8", "backslashreplace")
    for name, definition, page in database.execute(
        "select name, sql, type = 'table' and rootpage from sqlite_master where sql is not null order by name"
    ).fetchall():
        yield " ".join(definition.split()).encode()
        if page:
            table = 'select * from "%s"' % name.replace('"', '""')
            columns = range(1, len(database.execute(table + " limit 0").description) + 1)
            for row in database.execute("%s order by %s" % (table, ", ".join(map(str, columns)))):
                yield ("%s (%s)" % (name, ", ".join(map(_value, row)))).encode()


def _value(value: "Any") -> str:
    if isinstance(value, (str, bytes)) and len(value) > _LONGEST_VALUE:
        data = value if isinstance(value, bytes) else value.encode()
        return "<%d bytes #%08x>" % (len(data), crc32(data))
    return repr(value)
