"""The cache of interpreters, packages and Wine prefixes. Any number of runs may share it."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.runners.base import GUEST

_COMPLETE = ".spawnlab-complete"
_STALE_AFTER = 24 * 3600


def root() -> Path:
    if chosen := os.environ.get("SPAWNLAB_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("spawnlab", appauthor=False)


def digest(parts: Iterable[str | bytes]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(hashlib.sha256(os.fsencode(part)).digest())
    return hasher.hexdigest()[:16]


def entry(name: str, build: Callable[[Path], None], needs: Iterable[str] = ()) -> Path:
    """The folder `name`, built first unless it is complete and has the files that it `needs`.

    It is built in place, since environments cannot be moved, and marked complete last.
    """
    folder = root() / name
    required = [folder / file for file in (_COMPLETE, *needs)]
    try:
        if not all(file.exists() for file in required):
            from filelock import FileLock

            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not all(file.exists() for file in required):
                    (folder / _COMPLETE).unlink(missing_ok=True)
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir(exist_ok=True)
                    build(folder)
                    (folder / _COMPLETE).touch()
        os.utime(folder / _COMPLETE)
    except OSError as error:
        advice = "set SPAWNLAB_CACHE to a writable folder with room"
        raise HarnessError(f"cannot write the cache in {root()}: {error.strerror}; {advice}") from None
    return folder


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

    return entry(f"guest/{digest(sources.values())}", build, sources)
