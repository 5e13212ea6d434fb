"""Appends events, as JSON lines, to a file that the supervisor reads.

It takes no lock, since a lock held during a fork would hang the child. Functions are bound at import
because test suites mock them.
"""

import os
import sys
from os import fstat, getpid, write
from time import time

try:
    from _json import encode_basestring_ascii as _quote
except ImportError:
    from json.encoder import encode_basestring_ascii as _quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

folder = ""
now = time
_open = os.open
_descriptor = -1
_inode = -1


def begin(journal_folder: str) -> None:
    global folder
    folder = journal_folder
    record("hello", python="%d.%d.%d" % sys.version_info[:3])


def open_for_append(name: str) -> int:
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
    return _open(folder + os.sep + name, flags, 0o666)


def record(event: str, **fields: "Any") -> None:
    fields.setdefault("time", time())
    fields.update(event=event, pid=getpid())
    try:
        write(_file(), (_encode(fields) + "\n").encode("ascii"))
    except OSError:
        pass  # the cell is over, or the disk is full; either way the program must not notice


def _file() -> int:
    """Stays open, so that running out of descriptors can be recorded. The program may have closed it."""
    global _descriptor, _inode
    try:
        if fstat(_descriptor).st_ino == _inode:
            return _descriptor
    except OSError:
        pass
    # Appending is atomic on POSIX only.
    descriptor = open_for_append("events-%d" % getpid() if os.name == "nt" else "events")
    _inode, _descriptor = fstat(descriptor).st_ino, descriptor
    return descriptor


def _encode(value: "Any") -> str:
    """Importing json would cost every process several milliseconds, and could find a user's module."""
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        return "{" + ",".join(_quote(key) + ":" + _encode(item) for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_encode, value)) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return repr(value if isinstance(value, float) else int(value))
