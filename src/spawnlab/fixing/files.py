"""Reads the user's source files for `fix`, and writes the mended ones back: all of them or none."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from spawnlab.errors import HarnessError
from spawnlab.guest.origins import split_installed
from spawnlab.project.files import named_files, project_files
from spawnlab.project.sources import source_bytes

_LARGEST = 2 * 1024 * 1024


def script_of(command: Sequence[str], folder: Path) -> str | None:
    """The file that the command runs as `__main__`, if it is below `folder`."""
    for before, word in zip(("", *command), command, strict=False):
        module = word.replace(".", "/")
        names = [f"{top}{module}{end}" for top in ("", "src/") for end in (".py", "/__main__.py")]
        for name in names if before == "-m" else named_files(folder, ["", word]):
            is_python = name.endswith(".py") or Path(before).name.startswith("python")
            if is_python and _is_plain_file(folder, name):
                return name
    return None


def own_sources(folder: Path, command: Sequence[str], script: str | None) -> dict[str, bytes]:
    names = [*project_files(folder), *named_files(folder, command)]
    wanted = [name for name in names if name.endswith(".py") and not split_installed(str(Path(name)))]
    return {
        name: source_bytes(folder / name)
        for name in [*wanted, *filter(None, [script])]
        if _is_plain_file(folder, name) and (folder / name).stat().st_size <= _LARGEST
    }


def _is_plain_file(folder: Path, name: str) -> bool:
    """Writing through a link would change a file outside the folder."""
    file = folder / name
    return os.path.isfile(file) and file.resolve() == folder.resolve() / name and not Path(name).is_absolute()  # noqa: PTH113


def changed_since(folder: Path, originals: Mapping[str, bytes]) -> list[str]:
    return [
        name
        for name, data in originals.items()
        if not _is_plain_file(folder, name) or source_bytes(folder / name) != data
    ]


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """Every new file, and a spare of every old one, is on disk before the first is put in place."""
    with ExitStack() as stack:
        try:
            staged = [
                (file, _beside(file, data, stack), _beside(file, file.read_bytes(), stack))
                for file, data in ((folder / name, data) for name, data in files.items())
            ]
            _put_in_place(staged)
        except OSError as error:
            raise HarnessError(
                f"cannot write {error.filename}: {error.strerror}; no file was changed"
            ) from None


def _put_in_place(staged: Sequence[tuple[Path, Path, Path]]) -> None:
    try:
        for file, new, _ in staged:
            new.replace(file)
    except BaseException:  # Ctrl-C too
        for file, new, old in staged:
            if not new.exists():
                old.replace(file)
        raise


def _beside(file: Path, data: bytes, stack: ExitStack) -> Path:
    if not os.access(file, os.W_OK):
        raise PermissionError(0, "it is read-only", str(file))
    descriptor, name = tempfile.mkstemp(prefix=f".{file.name}.", suffix=".partial", dir=file.parent)
    stack.callback(Path(name).unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as opened:
        opened.write(data)
    status = file.stat()
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container, whose files belong to its user
        os.chown(name, status.st_uid, status.st_gid)
    shutil.copymode(file, name)
    return Path(name)
