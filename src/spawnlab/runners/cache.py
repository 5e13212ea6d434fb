"""The cache of interpreters, packages and Wine prefixes. Any number of runs may share it."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.runners import inventory
from spawnlab.runners.base import GUEST

_COMPLETE = ".spawnlab-complete"
_SEPARATORS = {os.pathsep, ";"}  # the second is Wine's too
_STALE_AFTER = 24 * 3600


def root() -> Path:
    if chosen := os.environ.get("SPAWNLAB_CACHE"):
        return _as_other_pythons_reach(Path(chosen).absolute())
    import platformdirs

    return _as_other_pythons_reach(platformdirs.user_cache_path("spawnlab", appauthor=False))


def _as_other_pythons_reach(folder: Path) -> Path:
    """Folders of the cache go on PATH and PYTHONPATH, and are read by other interpreters than this one."""
    try:
        if os.name == "nt":
            # The Microsoft Store's Python is shown a folder of its own in place of AppData.
            folder.mkdir(parents=True, exist_ok=True)
            folder = folder.resolve()
        if not _SEPARATORS.intersection(str(folder)):
            return folder
        return _linked(folder)
    except OSError as error:
        raise _unusable(folder, error.strerror) from None


def _linked(folder: Path) -> Path:
    """Another name for it, with no character that would split a search path."""
    links = Path(tempfile.gettempdir(), f"spawnlab-links-{digest([str(Path.home())])}")
    if sys.platform == "win32" or _SEPARATORS.intersection(str(links)):
        raise _unusable(folder, "its path holds a character that splits PYTHONPATH")
    folder.mkdir(parents=True, exist_ok=True)
    links.mkdir(mode=0o700, exist_ok=True)
    if links.lstat().st_uid != os.getuid():
        raise _unusable(folder, f"its path holds ':' or ';', and {links} is another user's")
    link = links / digest([str(folder)])
    try:
        link.symlink_to(folder)
    except FileExistsError:
        log.debug("the cache is reached through %s", link)
    return link


def _unusable(folder: Path, why: str | None) -> HarnessError:
    advice = "set SPAWNLAB_CACHE to a writable folder with room"
    return HarnessError(f"cannot write the cache in {folder}: {why}; {advice}")


def digest(parts: Iterable[str | bytes]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(hashlib.sha256(os.fsencode(part)).digest())
    return hasher.hexdigest()[:16]


def entry(name: str, build: Callable[[Path], None], is_sound: Callable[[Path], bool]) -> Path:
    """The folder `name`, built first unless it is complete and sound.

    It is built in place, since environments cannot be moved, and marked complete last.
    """
    folder = root() / name
    try:
        if not ((folder / _COMPLETE).exists() and is_sound(folder)):
            from filelock import FileLock

            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not ((folder / _COMPLETE).exists() and is_sound(folder)):
                    (folder / _COMPLETE).unlink(missing_ok=True)
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir(exist_ok=True)
                    build(folder)
                    (folder / _COMPLETE).touch()
        os.utime(folder / _COMPLETE)
    except OSError as error:
        raise _unusable(root(), error.strerror) from None
    return folder


def installation(name: str, build: Callable[[Path], None], needs: Iterable[str] = ()) -> Path:
    """An entry that is built again if it loses a file, or one that it `needs` leads nowhere."""

    def build_and_list(folder: Path) -> None:
        build(folder)
        inventory.take(folder)

    def is_sound(folder: Path) -> bool:
        return all((folder / file).exists() for file in needs) and inventory.is_intact(folder)

    return entry(name, build_and_list, is_sound)


def is_complete(name: str) -> bool:
    return (root() / name / _COMPLETE).exists()


def prune(pattern: str) -> None:
    """Removes the entries that match and that no run has used for a day."""
    for marker in list(root().glob(f"{pattern}/{_COMPLETE}")):
        try:
            if time.time() - marker.stat().st_mtime > _STALE_AFTER:
                marker.unlink()
                shutil.rmtree(marker.parent)
        except OSError as error:
            log.debug("another run is pruning %s too: %s", marker.parent, error)


@cache
def guest_files() -> list[str]:
    return sorted(file.relative_to(GUEST).as_posix() for file in GUEST.rglob("*.py"))


def guest() -> Path:
    """A copy of the guest, where every Python can keep its bytecode without touching an installation."""
    sources = {name: (GUEST / name).read_bytes() for name in guest_files()}

    def build(folder: Path) -> None:
        for name, source in sources.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(source)
        prune("guest/*")

    def is_sound(folder: Path) -> bool:
        return all((folder / n).is_file() and (folder / n).read_bytes() == sources[n] for n in sources)

    return entry(f"guest/{digest(sources.values())}", build, is_sound)
