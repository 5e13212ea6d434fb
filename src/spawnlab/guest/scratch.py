"""spawnlab's temporary folders. Each is locked while it is in use, so that a later run can clear what a kill left."""

import os
import shutil
import stat
import sys
import tempfile
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Optional

PREFIX = "spawnlab-"
_LOCK = ".in-use-on-" + os.name  # Wine and Linux share folders, but not locks


class Scratch:
    """A new private folder in `base`, which is the temporary folder by default."""

    def __init__(self, base: "Optional[str]" = None) -> None:
        base = base or tempfile.gettempdir()
        _clear_abandoned(base)
        self.path = os.path.realpath(tempfile.mkdtemp(prefix=PREFIX, dir=base))
        lock = os.path.join(self.path, _LOCK)
        if sys.platform == "win32":
            self._lock = os.open(lock, os.O_CREAT | os.O_RDWR)
        else:
            # It gets its name only once it is held, or another run could take the folder for abandoned.
            self._lock = os.open(lock + ".new", os.O_CREAT | os.O_RDWR, 0o600)
            if _take(self._lock):
                os.rename(lock + ".new", lock)

    def close(self) -> None:
        if sys.platform == "win32":
            os.close(self._lock)
            remove(self.path)
        else:
            remove(self.path)
            os.close(self._lock)


def is_scratch(path: str) -> bool:
    return os.path.basename(path).startswith(PREFIX) and os.path.exists(os.path.join(path, _LOCK))


def remove(path: str) -> None:
    """Removes a file or a folder, also what is read-only, and on Windows what a dying process still holds."""
    for attempt in range(5):
        try:
            if os.path.isdir(path) and not os.path.islink(path):
                shutil.rmtree(path)
            else:
                os.remove(path)
        except OSError:
            _make_removable(path)  # the next attempt shows whether that was all
        if not os.path.lexists(path):
            return
        time.sleep(0.05 * attempt)


def _make_removable(path: str) -> None:
    try:
        if not os.path.islink(path):
            os.chmod(path, stat.S_IRWXU)
            for entry in list(os.scandir(path)) if os.path.isdir(path) else ():
                if entry.is_dir(follow_symlinks=False) or os.name == "nt":
                    _make_removable(entry.path)
    except OSError:
        return  # it has gone, or is not ours


def _clear_abandoned(base: str) -> None:
    for name in os.listdir(base) if os.access(base, os.R_OK) else ():
        folder = os.path.join(base, name)
        if name.startswith(PREFIX) and not os.path.islink(folder) and _is_abandoned(folder):
            remove(folder)


def _is_abandoned(folder: str) -> bool:
    lock = os.path.join(folder, _LOCK)
    try:
        if sys.platform == "win32":
            os.remove(lock)  # Windows refuses while it is open
            return True
        with open(lock, "r+b") as file:
            return os.fstat(file.fileno()).st_uid == os.getuid() and _take(file.fileno())
    except OSError:
        return False  # it is in use, or it is not a folder of this user's spawnlab


def _take(descriptor: int) -> bool:
    """Locks a file, and returns False if another process holds it or the file system has no locks."""
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
