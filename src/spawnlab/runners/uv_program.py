"""Finds the uv to run in a folder: spawnlab's own, unless the project there requires another version."""

from __future__ import annotations

import os
import sys
from functools import cache as remembered
from importlib import metadata
from pathlib import Path

from spawnlab.errors import HarnessError
from spawnlab.project.package_sources import workspace_of
from spawnlab.project.tables import read_toml
from spawnlab.runners import cache
from spawnlab.runners.tools import Tools, last_words


def uv_for(project: Path) -> str:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    top = workspace_of(project)
    settings = read_toml(top / "uv.toml") or read_toml(top / "pyproject.toml").table("tool", "uv")
    required = settings.text("required-version").strip()
    try:
        versions = SpecifierSet(f"=={required}" if required[:1].isdigit() else required)
    except InvalidSpecifier:
        raise settings.error(
            "required-version", f"is {required!r}, which is no condition such as '>=0.8'"
        ) from None
    return own_uv() if not required or metadata.version("uv") in versions else _installed(str(versions))


def own_uv() -> str:
    from uv import find_uv_bin

    try:
        return find_uv_bin()
    except FileNotFoundError:
        raise HarnessError("uv's executable is missing; reinstall spawnlab") from None


@remembered
def knows(uv: str, option: str) -> bool:
    """Whether its `pip install` has an option. That of an older release may not."""
    return uv == own_uv() or option in Tools().run([uv, "pip", "install", "--help"]).stdout


def _installed(versions: str) -> str:
    def install(folder: Path) -> None:
        command = [own_uv(), "--quiet", "pip", "install", "--python", sys.executable, "--target", str(folder)]
        done = Tools().run([*command, f"uv{versions}"], cwd=folder)
        if done.returncode:
            raise HarnessError(
                f"the project requires uv{versions}, which does not install: {last_words(done.stderr)}"
            )

    program = "bin/uv.exe" if os.name == "nt" else "bin/uv"
    return str(cache.installation(f"uv/{cache.digest([versions])}", install, [program]) / program)
