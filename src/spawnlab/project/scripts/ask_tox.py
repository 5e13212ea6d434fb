"""Prints as JSON what tox makes of the environments that may test the project in the current folder.

The arguments are a version of Python, and the texts that are to stand for that folder and for tox's own.
This is `tox config` through tox's library, since the command needs each interpreter, and masks values.
"""

from __future__ import annotations

import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from tox.run import setup_state
from tox.tox_env.api import ToxEnv
from tox.tox_env.python.api import PythonInfo, VersionInfo
from tox.tox_env.python.virtual_env.runner import VirtualEnvRunner
from tox.tox_env.register import REGISTER

_RUNNERS = ("virtualenv", "uv-venv-runner", "uv-venv-lock-runner")
_USUAL_NAMES = ("test", "tests", "py", "unit", "unittest", "pytest")
_MOST_SIBLINGS = 8
_PYTHON_FACTOR = re.compile(r"py(py)?[\d.]*t?|\d\.\d+t?")
_UNUSUAL_FACTOR = re.compile(r"main$|master$|dev|git|nightly|pre$|^min|oldest|lowest")


class _WithoutInterpreter(VirtualEnvRunner):
    """tox would look for the environment's Python to fill these in, and it may not be on this machine."""

    @property
    def base_python(self) -> PythonInfo:
        major, minor = map(int, sys.argv[1].split(".")[:2])
        return PythonInfo(
            "CPython", VersionInfo(major, minor, 0, "final", 0), sys.argv[1], True, sys.platform, {}
        )

    def env_bin_dir(self) -> Path:
        return Path("bin")

    def env_python(self) -> Path:
        return Path("python")

    def env_site_package_dir(self) -> Path:
        return self.env_dir / "site-packages"


def _likeliest(listed: list[str], known: list[str], python: str) -> list[str]:
    """Returns the plainest and latest environment that is listed for this Python, and those with a usual name."""
    major, minor = python.split(".")[:2]
    own = {f"py{major}{minor}", f"py{major}.{minor}", f"{major}.{minor}", f"py{major}", "py"}

    def oddness(name: str) -> tuple[bool, bool, int]:
        others = [factor for factor in name.split("-") if not _PYTHON_FACTOR.fullmatch(factor)]
        return any(map(_UNUSUAL_FACTOR.search, others)), own.isdisjoint(name.split("-")), len(others)

    versioned = [name for name in listed if any(map(_PYTHON_FACTOR.fullmatch, name.split("-")))]
    chosen = min(reversed(versioned), key=oddness, default="py").split("-")
    if own.isdisjoint(chosen) or not versioned:
        chosen = [f"py{major}{minor}" if _PYTHON_FACTOR.fullmatch(factor) else factor for factor in chosen]
    return list(dict.fromkeys(["-".join(chosen), *(name for name in _USUAL_NAMES if name in known)]))


def _described(environment: ToxEnv) -> dict[str, Any]:
    settings = environment.conf
    return {
        "name": environment.name,
        "deps": settings["deps"].lines(),
        "extras": sorted(settings["extras"]) if "extras" in settings else [],
        "groups": sorted(settings["dependency_groups"]),
        "installer": settings["install_command"].args,
        "before": [command.args for command in settings["commands_pre"]],
        "commands": [command.args for command in settings["commands"]],
        "folder": str(settings["change_dir"]),
        "variables": {name: settings["set_env"].load(name) for name in sorted(settings["set_env"])},
    }


def main(python: str, root: str, unknown: str) -> None:
    with tempfile.TemporaryDirectory() as work:
        options = ["config", "--root", ".", "--workdir", work, "--hashseed", "notset"]
        everything = setup_state(options).conf
        listed = everything.core["env_list"].envs
        names = _likeliest(listed, list(everything), python)
        factor = next(filter(_PYTHON_FACTOR.fullmatch, names[0].split("-")))
        siblings = [name for name in listed if factor in name.split("-") and name not in names][
            :_MOST_SIBLINGS
        ]
        chosen = setup_state([*options, "-e", ",".join(names + siblings)]).envs
        for runner in _RUNNERS:
            REGISTER.add_run_env(type(runner, (_WithoutInterpreter,), {"id": staticmethod(runner.__str__)}))
        answer = json.dumps(
            [{**_described(chosen[one]), "is_a_sibling": one in siblings} for one in names + siblings]
        )
    for folder, mark in ((Path(work).resolve(), unknown), (work, unknown), (Path.cwd(), root)):
        answer = answer.replace(json.dumps(str(folder))[1:-1], mark)
    print(f"\n{answer}")


if __name__ == "__main__":
    main(*sys.argv[1:])
