"""What a cache entry held when it was built, so that later damage is not blamed on the user's code."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

from spawnlab.debug import log
from spawnlab.files import write_atomically

FILE = ".spawnlab-inventory"


def take(folder: Path) -> None:
    _write(folder, dict(_sizes(str(folder))))


def is_intact(folder: Path) -> bool:
    """Whether every file still has its size. Bytecode that has not is removed, for Python to make again."""
    try:
        listed = json.loads((folder / FILE).read_bytes())
        built_in, sizes = listed["folder"], dict(listed["sizes"])
        if not folder.samefile(built_in):  # its scripts name the place where it was built
            return False
    except (OSError, ValueError, KeyError, TypeError) as error:
        log.debug("%s has no usable inventory: %r", folder, error)
        return False
    now = dict(_sizes(str(folder)))
    changed = [name for name, size in sizes.items() if now.get(name) != size]
    if damaged := [name for name in changed if not name.endswith(".pyc")]:
        log.debug("%s is damaged: %s", folder, damaged[0])
        return False
    for name in changed:
        (folder / name).unlink(missing_ok=True)
        del sizes[name]
    if changed:
        _write(Path(built_in), sizes)
    return True


def _write(folder: Path, sizes: dict[str, int]) -> None:
    write_atomically(folder / FILE, json.dumps({"folder": str(folder), "sizes": sizes}))


def _sizes(folder: str, prefix: str = "") -> Iterator[tuple[str, int]]:
    for entry in list(os.scandir(folder)):
        try:
            if entry.is_dir(follow_symlinks=False):
                yield from _sizes(entry.path, f"{prefix}{entry.name}/")
            elif prefix or not entry.name.startswith("."):  # those are the cache's own, and locks
                yield prefix + entry.name, entry.stat(follow_symlinks=False).st_size
        except FileNotFoundError:
            log.debug("%s has just gone", entry.path)
