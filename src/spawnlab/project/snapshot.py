"""The user's folder as it was before the first run, and fresh copies of that for the later ones.

Small files are copied. Large ones are linked, and the probe copies one only when a program is about to write to it.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.guest.origins import is_tool_folder
from spawnlab.guest.supervisor.workspace import remove

MAX_COPIED_BYTES = 64 * 1024 * 1024  # the smallest files are copied, up to this much
MAX_COPIED_FILES = 10_000
_MAX_NEIGHBOURS = 2000


@dataclass
class _Contents:
    folders: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)  # what each is to point at
    sizes: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Copy:
    folder: Path
    linked_files: Path | None  # the probe's list of them


class Snapshot:
    def __init__(self, root: Path, places: Sequence[Path]) -> None:
        """It is kept in the first of `places` from which the user's files can be hard-linked."""
        self.root = root
        device = root.stat().st_dev
        place = next((one for one in places if one.is_dir() and one.stat().st_dev == device), places[0])
        self.scratch = Path(tempfile.mkdtemp(prefix="spawnlab-", dir=place)).resolve()
        try:
            self._contents = _list(root, self.scratch)
            self._linked = _too_much_to_copy(self._contents.sizes)
            self.first_state = self._copy(root, self.scratch / "first" / root.name)
            self._stamps = self._stamps_of_links()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def fresh_copy(self) -> Iterator[Copy]:
        """It has the same neighbours as the folder, so that `../data` leads where it did."""
        top = Path(tempfile.mkdtemp(dir=self.scratch))
        try:
            folder = top.joinpath(*self.root.parts[1:])
            copy = self._copy(self.first_state.folder, folder)
            for original, mirror in zip(self.root.parents, folder.parents, strict=False):
                _link_neighbours(original, mirror)
            yield copy
        finally:
            remove(str(top))

    def spoilt_files(self) -> list[str]:
        """Large files that were written to behind the probe's back, so that later runs began with the change."""
        now = self._stamps_of_links()
        return [name for name, stamp in self._stamps.items() if now.get(name) != stamp]

    def close(self) -> None:
        remove(str(self.scratch))

    def _copy(self, source: Path, target: Path) -> Copy:
        listed = []
        try:
            for name in ("", *self._contents.folders):
                (target / name).mkdir(parents=True, exist_ok=True)
            for name, destination in self._contents.links.items():
                _link_if_allowed(destination, target / name)
            for name in list(self._contents.sizes):
                if not os.access(source / name, os.R_OK):  # it has just gone, or is not ours to read
                    del self._contents.sizes[name]
                elif name in self._linked:
                    link_file(source / name, target / name)
                    status = (target / name).stat()
                    listed.append(b"%d %d %s\0" % (status.st_dev, status.st_ino, os.fsencode(target / name)))
                else:
                    shutil.copy2(source / name, target / name)
            if not listed:
                return Copy(target, None)
            with tempfile.NamedTemporaryFile(dir=self.scratch, delete=False) as file:
                file.writelines(listed)
        except OSError as error:
            raise HarnessError(f"cannot copy {self.root} for the later runs: {error}") from None
        return Copy(target, Path(file.name))

    def _stamps_of_links(self) -> dict[str, tuple[int, int]]:
        files = {name: self.first_state.folder / name for name in self._linked}
        return {
            name: (file.stat().st_size, file.stat().st_mtime_ns)
            for name, file in files.items()
            if file.exists()
        }


def _list(root: Path, scratch: Path) -> _Contents:
    contents, pending = _Contents(), [""]
    while pending:
        prefix = pending.pop()
        for entry in _entries(root / prefix):
            name = prefix + entry.name
            if entry.is_symlink():
                contents.links[name] = _destination(root, name)
            elif entry.is_file():
                contents.sizes[name] = entry.stat().st_size
            elif entry.name == "__pycache__" or entry.path == str(scratch):
                continue
            elif entry.is_dir() and not is_tool_folder(entry.path):
                contents.folders.append(name)
                pending.append(name + "/")
            elif not entry.name.endswith("_cache"):  # a repository, an environment, a socket
                contents.links[name] = entry.path
    return contents


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError as error:
        log.debug("%s is left out of the copies: %s", folder, error)
        return []


def _destination(root: Path, name: str) -> str:
    """A link into the folder leads into the copy."""
    written = (root / name).readlink()
    return os.path.relpath(written, (root / name).parent) if written.is_relative_to(root) else str(written)


def _too_much_to_copy(sizes: dict[str, int]) -> set[str]:
    total, linked = 0, set()
    for number, name in enumerate(sorted(sizes, key=sizes.__getitem__)):
        total += sizes[name]
        if total > MAX_COPIED_BYTES or number >= MAX_COPIED_FILES:
            linked.add(name)
    return linked


def link_file(source: Path, link: Path) -> None:
    try:
        link.hardlink_to(source.resolve())
    except OSError:  # another file system, or another user's file
        link.symlink_to(source.resolve())


def _link_neighbours(original: Path, mirror: Path) -> None:
    entries = _entries(original)
    for entry in entries if len(entries) <= _MAX_NEIGHBOURS else ():
        if not os.path.lexists(mirror / entry.name):
            _link_if_allowed(entry.path, mirror / entry.name)


def _link_if_allowed(destination: str, link: Path) -> None:
    try:
        link.symlink_to(destination)
    except OSError as error:  # on Windows it takes a privilege
        log.debug("%s is left out of the copy: %s", link, error)
