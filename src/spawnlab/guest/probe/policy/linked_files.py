"""A large file is linked into a run's copy of the folder. It is really copied only if the program writes to it.

That keeps the user's file from a run in a copy, and the folder's first state from the run in place. It needs
Python 3.8.
"""

import os
import sys

from ... import protocol
from .. import hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Optional, Tuple

_LIST = os.environ.get(protocol.LINKED_FILES, "")
_CHANGING = ("os.truncate", "os.chmod", "os.utime", "sqlite3.connect")
_links: "Optional[Dict[Tuple[int, int], str]]" = None


def install() -> None:
    if _LIST and hasattr(sys, "addaudithook"):
        sys.addaudithook(_hear)


def _hear(event: str, arguments: "Tuple[Any, ...]") -> None:
    is_change = event in _CHANGING or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    if is_change and isinstance(arguments[0], (str, bytes, os.PathLike)):
        _unlink_by_copying(os.fsdecode(arguments[0]))


@hooks.contained("copying a large file before it is changed")
def _unlink_by_copying(path: str) -> None:
    global _links
    if not os.path.isfile(path):
        return
    if _links is None:
        with open(_LIST, "rb") as file:
            entries = [entry.split(b" ", 2) for entry in file.read().split(b"\0") if entry]
        _links = {(int(device), int(inode)): os.fsdecode(link) for device, inode, link in entries}
    status = os.stat(path)
    link = _links.pop((status.st_dev, status.st_ino), None)
    if link and os.path.exists(link) and os.path.samefile(link, path):
        import shutil

        partial = "%s.%d.partial" % (link, os.getpid())
        shutil.copy2(link, partial)
        os.replace(partial, link)
