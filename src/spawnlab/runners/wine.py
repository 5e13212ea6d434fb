"""The `wine` runner: conda-forge's Windows CPython, in a Wine prefix of spawnlab's own."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from spawnlab.errors import UnavailableError
from spawnlab.guest.protocol import Greeting
from spawnlab.model import EnvironmentSpec, Packages
from spawnlab.runners import cache, interpreters, packages
from spawnlab.runners.base import SUPERVISOR_OPTIONS, Channel, Toolset
from spawnlab.runners.pipes import PipeChannel
from spawnlab.runners.tools import Tools

INSTALL_WINE = "sudo apt-get install --no-install-recommends wine wine64"
PREFIX = "wine/prefix"
_OVERRIDES = (
    "mscoree,mshtml=",  # no download of Mono or Gecko
    "winemenubuilder.exe,winedbg.exe=",  # no desktop menu entries, and no debugger on a crash
    "ucrtbase=n,b",  # NumPy 2 needs the real one
    "wbemprox=",  # from Python 3.12 platform.system() asks WMI, which crashes Wine 8; without it, it falls back
)
_HOST_ONLY = ("WINE", "PYTHON", "VIRTUAL_ENV", "CONDA", "DISPLAY", "WAYLAND_DISPLAY")


def find_wine() -> tuple[str, str]:
    """The `wine` and `wineserver` programs."""
    if interpreters.host_os() != "linux":
        raise UnavailableError("the wine runner needs Linux")
    wine, server = shutil.which("wine") or shutil.which("wine64"), shutil.which("wineserver")
    if not (wine and server):
        raise UnavailableError(f"Wine is not installed; on Debian or Ubuntu, run: {INSTALL_WINE}")
    return wine, server


def windows_path(path: Path) -> str:
    return "Z:" + str(path.absolute()).replace("/", "\\")


def _is_a_prefix(folder: Path) -> bool:
    """Wine itself rewrites much of a prefix, so only what it cannot start without is looked for."""
    files = [folder / name for name in ("system.reg", "user.reg", "drive_c/windows/system32/kernel32.dll")]
    return all(file.is_file() and file.stat().st_size for file in files)


class WineRunner:
    shares_files = True
    copies_slowly = True  # every file operation is a round trip to Wine's server

    def __init__(self, spec: EnvironmentSpec, tools: Tools) -> None:
        self._version = spec.python or ""
        self._tools = tools
        self._users: IO[bytes] | None = None

    def start(self) -> None:
        self.wine, self._server = find_wine()
        import fcntl

        self.python = interpreters.conda_python(self._version, self._tools, windows=True)
        self._guest = cache.guest()
        self.environ = {name: value for name, value in os.environ.items() if not name.startswith(_HOST_ONLY)}
        self.environ.update(
            WINEPREFIX=str(cache.root() / PREFIX),
            WINEDEBUG="-all",
            WINEDLLOVERRIDES=";".join(_OVERRIDES),
            WINEPATH=";".join(map(windows_path, (self.python.parent, self.python.parent / "Library/bin"))),
            LC_ALL="C.UTF-8",  # how Wine reads the host's file names
        )
        cache.entry(PREFIX, self._make_prefix, _is_a_prefix)
        # Every user of the prefix holds this lock shared, so the last one can tell that it is the last.
        self._users = (cache.root() / "wine/users.lock").open("wb")
        fcntl.flock(self._users, fcntl.LOCK_SH)
        # The server and Wine's services inherit the streams of whatever starts them, so that must not be a
        # supervisor. The server ends by itself a few seconds after its last process, should spawnlab be killed.
        self._quietly(self._server, "-p3")
        self._quietly(self.wine, "cmd", "/c", "exit")

    def revive(self) -> bool:
        return False

    def launch(self) -> Channel:
        supervisor = windows_path(self._guest / "supervise.py")
        return PipeChannel([self.wine, str(self.python), *SUPERVISOR_OPTIONS, supervisor], self.environ)

    def put(self, folder: Path, files: Sequence[str]) -> str:
        return windows_path(folder)

    def install(self, wanted: Packages, facts: Greeting) -> Toolset:
        site = packages.overlay(wanted, facts, self._tools, foreign=True)
        return Toolset(overlay=windows_path(site), site=site)

    def close(self) -> None:
        users, self._users = self._users, None
        if users is None:
            return
        import fcntl

        with users:
            try:
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return
            self._stop_server()

    def _make_prefix(self, prefix: Path) -> None:
        self._tools.notify("making a Wine prefix (once; about 700 MB)")
        try:
            # Wine calls itself Windows 7, where CPython expects other pipes and ProcessPoolExecutor hangs.
            for step in (("wineboot", "-i"), ("winecfg", "-v", "win10")):
                if status := self._quietly(self.wine, *step):
                    raise UnavailableError(f"`wine {' '.join(step)}` failed with status {status} in {prefix}")
        finally:
            self._stop_server()

    def _stop_server(self) -> None:
        """Only the server of spawnlab's prefix: WINEPREFIX says which."""
        self._quietly(self._server, "-k")
        self._quietly(self._server, "-w")

    def _quietly(self, *argv: str) -> int:
        return self._tools.run(argv, env=self.environ, timeout=300, capture=False).returncode
