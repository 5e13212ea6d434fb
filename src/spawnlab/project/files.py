"""Which files of a folder a cell gets: all, less what git ignores."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from spawnlab.debug import log
from spawnlab.guest.origins import is_environment

_TOOL_FOLDERS = {".git", ".nox", ".tox", "__pycache__"}


def project_files(root: Path) -> list[str]:
    """Relative, with forward slashes. A folder is listed only when it is empty."""
    # Git lists nothing for a folder that it ignores as a whole, such as an installed catalogue.
    return sorted(set(_listed_by_git(root)) or set(_walk(root)) - _ignored_without_a_repository(root))


def named_files(root: Path, command: Sequence[str]) -> list[str]:
    """Returns the files below `root` that a command names, which git may ignore."""
    # isfile, since a word may be too long for a path.
    paths = (root / word for word in command[1:] if os.path.isfile(root / word))  # noqa: PTH113
    return [name for path in paths if (name := name_within(root, path))]


def name_within(root: Path, path: Path) -> str | None:
    """Returns a path's name in `root`, or None if it is elsewhere or in a virtual environment."""
    real, top = path.parent.resolve() / path.name, root.resolve()
    inner = [folder for folder in (real, *real.parents) if folder != top and folder.is_relative_to(top)]
    is_within = real.is_relative_to(top) and not any(is_environment(str(folder)) for folder in inner)
    return real.relative_to(top).as_posix() if is_within else None


def _ignored_without_a_repository(root: Path) -> set[str]:
    """An unpacked source package has its .gitignore, but no .git."""
    if not (root / ".gitignore").is_file():
        return set()
    with tempfile.TemporaryDirectory(prefix="spawnlab-") as empty:
        _git(root, "init", "--quiet", "--bare", empty)
        ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        names = filter(None, _git(root, f"--git-dir={empty}", "--work-tree=.", *ignored).split("\0"))
    # What the release was made with belongs to it, such as a generated version.py.
    released = (root / "PKG-INFO").stat().st_mtime if (root / "PKG-INFO").is_file() else -1
    return {name for name in names if (root / name).lstat().st_mtime > released}


def _git(root: Path, *arguments: str) -> str:
    """Empty without git, and then the folder is walked instead."""
    try:
        done = subprocess.run(["git", *arguments], cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        log.debug("git cannot be run: %s", error)
        return ""
    return done.stdout.decode("utf-8", "surrogateescape")


def _listed_by_git(root: Path) -> Iterator[str]:
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return
    listing = _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in filter(None, listing.split("\0")):
        if os.path.isfile(f"{root}/{name}"):  # noqa: PTH113 - a Path for each of 50,000 files takes half a second
            yield name
        elif (path := root / name).is_dir() and path != root and not root.is_relative_to(path.resolve()):
            # A submodule, or a link to a folder.
            yield from (f"{name.rstrip('/')}/{inner}" for inner in project_files(path.resolve()))


def _walk(root: Path) -> Iterator[str]:
    pending = [""]
    while pending:
        prefix = pending.pop()
        entries = list(os.scandir(root / prefix)) if os.access(root / prefix, os.R_OK | os.X_OK) else []
        if prefix and not entries:
            yield prefix.removesuffix("/")
        for entry in entries:
            if os.path.isfile(entry) if entry.is_symlink() else entry.is_file():  # noqa: PTH113 - a link may loop
                yield prefix + entry.name
            elif os.path.isdir(entry) and _is_wanted(Path(entry)):  # noqa: PTH112
                pending.append(f"{prefix}{entry.name}/")


def _is_wanted(folder: Path) -> bool:
    loops = folder.is_symlink() and any(folder.resolve() == above.resolve() for above in folder.parents)
    generated = any((folder / sign).exists() for sign in ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"))
    ignores_itself = (folder / ".gitignore").is_file() and (
        folder / ".gitignore"
    ).read_bytes().strip() == b"*"
    return not (folder.name in _TOOL_FOLDERS or generated or ignores_itself or loops)
