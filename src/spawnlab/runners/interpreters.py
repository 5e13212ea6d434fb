"""Finds a Python on this machine, or installs one."""

from __future__ import annotations

import os
import platform
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from spawnlab.config.versions import fits
from spawnlab.errors import UnavailableError
from spawnlab.model import release
from spawnlab.runners import cache
from spawnlab.runners.tools import Tools, last_words

_IDENTIFY = "import sys; print('%d.%d.%d' % sys.version_info[:3]); print(ascii(sys.executable))"
_WARM_UP = (
    "import concurrent.futures.process, faulthandler, pkgutil, runpy; from multiprocessing import "
    "managers, pool, popen_forkserver, popen_spawn_posix, sharedctypes, synchronize"
)


def host_os() -> str:
    return {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)


def find_installed(version: str) -> str | None:
    if fits(platform.python_version(), version):
        return sys.executable
    for candidate in _candidates(version):
        # A version manager's shim is on PATH even for versions that it will not run.
        found = identify(candidate)
        if found and fits(found[0], version):
            return found[1]
    return None


def find_program(name: str) -> str | None:
    """Before Python 3.12, `which` tries Windows's extensions only on a name with no folder."""
    endings = os.environ.get("PATHEXT", ".EXE").lower().split(";") if os.name == "nt" else []
    return next(filter(None, (shutil.which(name + ending) for ending in (*filter(None, endings), ""))), None)


def identify(command: list[str]) -> tuple[str, str] | None:
    """The version and the real executable of a Python 3, if the command starts one."""
    answer = Tools().run([*command, "-I", "-S", "-c", _IDENTIFY], timeout=30)
    lines = answer.stdout.splitlines()
    if answer.returncode or len(lines) != 2:
        return None
    import ast

    return lines[0], ast.literal_eval(lines[1])


def search_path(python: Path) -> list[str]:
    """Where it finds its installed packages. Empty if it does not start."""
    answer = Tools().run(
        [python, "-I", "-B", "-c", "import json, sys; print(json.dumps(sys.path))"], timeout=30
    )
    import json

    # A .pth file may print something first.
    return [] if answer.returncode else list(json.loads(answer.stdout.splitlines()[-1]))


def conda_entry(version: str, windows: bool = False) -> str:
    return f"python/{version}-{'win-64' if windows else f'{sys.platform}-{platform.machine()}'}"


def conda_python(version: str, tools: Tools, windows: bool = False) -> Path:
    name = f"{'Windows ' if windows else ''}Python {version}"
    executable = "python.exe" if windows or os.name == "nt" else "bin/python"
    is_a_repair = cache.is_complete(conda_entry(version, windows))

    def build(prefix: Path) -> None:
        tools.notify(f"installing {name} from conda-forge")
        installer = Path(__file__).with_name("conda.py")
        command = [sys.executable, "-P", str(installer), f"python {version}.*", str(prefix)]
        with tempfile.TemporaryDirectory(prefix="spawnlab-") as empty:
            # Its files are links into rattler's own cache, which is then just as damaged.
            environ = {**os.environ, "RATTLER_CACHE_DIR": empty} if is_a_repair else None
            done = tools.run([*command, *(["win-64"] if windows else [])], env=environ)
        if done.returncode or not (prefix / executable).exists():
            why = last_words(done.stderr) or f"the installer ended with status {done.returncode}"
            raise UnavailableError(f"{name} could not be installed from conda-forge: {why}")

        if not windows:
            # Some builds come without bytecode, and the user's settings may forbid a cell to write it.
            tools.run([prefix / executable, "-I", "-c", _WARM_UP])

    return cache.installation(conda_entry(version, windows), build, [executable]) / executable


def interpreter_of(path: Path) -> str:
    """The Python that a command most likely runs on: itself, its #! line's, its neighbour, or PATH's."""
    if re.fullmatch(r"(python|pypy)[\d.]*t?(\.exe)?", path.name, re.IGNORECASE):
        return str(path.absolute())
    try:
        with path.open("rb") as file:
            named = re.match(rb"#!\s*(/\S*python[\d.]*)\s", file.read(512))
    except OSError:
        named = None
    beside = [path.with_name(name) for name in ("python", "python.exe")]
    candidates = [named and os.fsdecode(named[1]), *beside, shutil.which("python"), shutil.which("python3")]
    existing = (os.path.abspath(found) for found in candidates if found and Path(found).exists())  # noqa: PTH100
    return next((found for found in existing if identify([found])), sys.executable)


def _candidates(version: str) -> Iterator[list[str]]:
    minor = ".".join(version.split(".")[:2])
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv") / "versions"
    managed = sorted(
        pyenv.glob(f"{minor}.*/bin/python"), key=lambda file: release(file.parts[-3]), reverse=True
    )
    # pyenv's shims are slow to start, and only lead to the folders that are tried anyway.
    folders = [folder for folder in os.get_exec_path() if Path(folder) != pyenv.with_name("shims")]
    for name in (f"python{minor}", "python"):
        yield from ([found] for folder in folders if (found := shutil.which(name, path=folder)))
    yield from ([str(file)] for file in managed)
    if os.name == "nt" and shutil.which("py"):
        yield ["py", f"-{minor}"]
