"""The `wine` runner: conda-forge's Windows CPython, in a Wine prefix of spawnlab's own.

The supervisor that it starts is Linux's, which makes each run under Wine inside a sandbox.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from spawnlab.errors import UnavailableError
from spawnlab.guest.protocol import Greeting, Opening, Wine
from spawnlab.guest.scratch import Scratch
from spawnlab.model import EnvironmentSpec, Packages
from spawnlab.runners import cache, interpreters, packages
from spawnlab.runners.base import SUPERVISOR_OPTIONS, Builder, Channel, Toolset, wanted_sandbox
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
# Each run starts Wine anew, and its services take most of that time. Only the one behind Windows's tables of
# addresses and ports is of use.
_NO_SERVICES = (
    "explorer.exe,plugplay.exe,rpcss.exe,svchost.exe=",
    "mountmgr.sys,ndis.sys,winebus.sys,winehid.sys,wineusb.sys=",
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

    def __init__(self, spec: EnvironmentSpec, tools: Tools) -> None:
        self._version = spec.python or ""
        self._tools = tools
        self._access = spec.access

    def start(self) -> None:
        self.wine, self._server = find_wine()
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

    def revive(self) -> bool:
        return False

    def launch(self) -> Channel:
        variables = self.environ | {"WINEDLLOVERRIDES": ";".join([*_OVERRIDES, *_NO_SERVICES])}
        return PipeChannel(
            [sys.executable, *SUPERVISOR_OPTIONS, str(self._guest / "supervise.py")], variables
        )

    def opening(self) -> Opening:
        wine = Wine(program=self.wine, python=str(self.python), prefix=str(cache.root() / PREFIX))
        return Opening(sandbox=wanted_sandbox(self._access), wine=wine)

    def put(self, folder: Path, files: Sequence[str]) -> str:
        return str(folder.resolve())

    def install(self, wanted: Packages, facts: Greeting, build: Builder) -> Toolset:
        site = packages.folder_of(wanted, facts, self._tools, build, foreign=True)
        return Toolset(packages=str(site), site=site)

    def close(self) -> None:
        pass

    def _make_prefix(self, prefix: Path) -> None:
        self._tools.notify("making a Wine prefix (once; about 700 MB)")
        # Debian's Wine makes a folder for its server's socket in TMPDIR, and leaves it there.
        with closing(Scratch()) as scratch:
            variables = self.environ | {"TMPDIR": scratch.path}

            def quietly(*argv: str) -> int:
                return self._tools.run(argv, env=variables, timeout=300, capture=False).returncode

            try:
                # Wine calls itself Windows 7, where CPython expects other pipes and ProcessPoolExecutor hangs.
                for step in (("wineboot", "-i"), ("winecfg", "-v", "win10")):
                    if status := quietly(self.wine, *step):
                        raise UnavailableError(
                            f"`wine {' '.join(step)}` failed with status {status} in {prefix}"
                        )
            finally:
                quietly(self._server, "-k")  # only the server of this prefix: WINEPREFIX says which
                quietly(self._server, "-w")
