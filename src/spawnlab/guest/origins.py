"""Whose code a file is."""

import os

from . import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Optional, Sequence, Tuple

INSTALL_FOLDERS = ("site-packages", "dist-packages")
CACHE_FOLDERS = frozenset(
    [
        "__pycache__",
        ".cache",
        "Caches",
        ".hypothesis",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
        ".ipython",
        ".nv",
        ".triton",
    ]
)
_ENVIRONMENT_FOLDERS = (".tox", ".nox")
# Folders that tools keep for themselves. What changes in them is no effect of the program.
TOOL_FOLDERS = CACHE_FOLDERS.union(_ENVIRONMENT_FOLDERS, (".git", ".hg", ".svn", "node_modules"))
COPIES_OF_MULTIPROCESSING = ("multiprocess", "billiard")
GUEST = os.path.dirname(os.path.abspath(__file__))
BOOT = os.path.join(GUEST, "boot")  # on PYTHONPATH, it loads the probe into every Python
_STDLIB = os.path.dirname(getattr(os, "__file__", "<frozen os>"))
# On Windows the standard library's extension modules are beside it.
_MACHINERY = (_STDLIB + os.sep, os.path.join(os.path.dirname(_STDLIB), "DLLs", ""), "<frozen ")


def split_installed(file: str) -> "Optional[Tuple[str, str]]":
    """The folder that an installed file is installed in, and its name there with forward slashes."""
    for name in INSTALL_FOLDERS:
        above, found, inside = file.rpartition(name + os.sep)
        if found:
            return above + name, inside.replace(os.sep, "/")
    return None


def is_environment(path: str) -> bool:
    """Returns whether a folder holds installed Pythons, which do not work from another place."""
    has_sign = any(os.path.exists(os.path.join(path, sign)) for sign in ("pyvenv.cfg", "conda-meta"))
    return has_sign or os.path.basename(path) in _ENVIRONMENT_FOLDERS


def is_tool_folder(path: str) -> bool:
    is_known = os.path.basename(path) in TOOL_FOLDERS
    return is_known or is_environment(path) or os.path.exists(os.path.join(path, "CACHEDIR.TAG"))


def is_guest(file: str) -> bool:
    return file.startswith(GUEST)


class Origins:
    def __init__(self, own_packages: "Sequence[str]") -> None:
        self._own_packages = own_packages
        self._known: "Dict[str, protocol.Origin]" = {}

    def of(self, file: str) -> "protocol.Origin":
        if file not in self._known:
            self._known[file] = self._find(file)
        return self._known[file]

    def _find(self, file: str) -> "protocol.Origin":
        installed = split_installed(file)
        if is_guest(file) or (not installed and file.startswith(_MACHINERY)):
            return "machinery"
        if not installed:
            return "own"
        package = installed[1].partition("/")[0].partition(".")[0]
        if package in COPIES_OF_MULTIPROCESSING:
            return "machinery"
        return "own" if package in self._own_packages else "dependency"
