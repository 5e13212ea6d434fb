"""Which files of a folder a cell gets: all, less what git ignores."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from spawnlab.runners import tools

_TOOL_FOLDERS = {".git", ".nox", ".tox", "__pycache__"}


def project_files(root: Path) -> list[str]:
    """Relative, with forward slashes. A folder is listed only when it is empty."""
    # Git lists nothing for a folder that it ignores as a whole, such as an installed catalogue.
    return sorted(set(_listed_by_git(root)) or set(_walk(root)) - _ignored_without_a_repository(root))


def _ignored_without_a_repository(root: Path) -> set[str]:
    """An unpacked source package has its .gitignore, but no .git."""
    if not (root / ".gitignore").is_file():
        return set()
    with tempfile.TemporaryDirectory(prefix="spawnlab-") as empty:
        tools.run(["git", "init", "--quiet", "--bare", empty])
        git = ["git", f"--git-dir={empty}", "--work-tree=."]
        listing = tools.run([*git, "ls-files", "-z", "--others", "--ignored", "--exclude-standard"], cwd=root)
    return set(listing.stdout.split("\0"))


def _listed_by_git(root: Path) -> Iterator[str]:
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return
    listing = tools.run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=root)
    for name in filter(None, listing.stdout.split("\0")):
        path = root / name
        if path.is_file():
            yield name
        elif path.is_dir() and path != root and not root.is_relative_to(path.resolve()):
            # A submodule, or a link to a folder.
            yield from (f"{name.rstrip('/')}/{inner}" for inner in project_files(path.resolve()))


def _walk(root: Path) -> Iterator[str]:
    for current, folders, names in os.walk(root, followlinks=True):
        here = Path(current)
        if not folders and not names and here != root:
            yield here.relative_to(root).as_posix()
        folders[:] = [name for name in folders if _is_wanted(here / name)]
        yield from ((here / name).relative_to(root).as_posix() for name in names if (here / name).is_file())


def _is_wanted(folder: Path) -> bool:
    loops = folder.is_symlink() and any(folder.resolve() == above.resolve() for above in folder.parents)
    generated = any((folder / sign).exists() for sign in ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"))
    ignores_itself = (folder / ".gitignore").is_file() and (
        folder / ".gitignore"
    ).read_bytes().strip() == b"*"
    return not (folder.name in _TOOL_FOLDERS or generated or ignores_itself or loops)
