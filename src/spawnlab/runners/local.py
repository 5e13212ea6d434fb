"""The `local` runner: a Python on this machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from spawnlab.config.versions import is_version
from spawnlab.errors import UnavailableError
from spawnlab.guest.protocol import Greeting, Opening
from spawnlab.model import EnvironmentSpec, Packages
from spawnlab.runners import cache, interpreters, packages
from spawnlab.runners.base import SUPERVISOR_OPTIONS, Builder, Channel, Toolset, wanted_sandbox
from spawnlab.runners.pipes import PipeChannel
from spawnlab.runners.tools import Tools


class LocalRunner:
    shares_files = True

    def __init__(self, spec: EnvironmentSpec, tools: Tools, command_python: str | None = None) -> None:
        """With `command_python`, that is the interpreter, and packages are laid over its own."""
        self._spec = spec
        self._tools = tools
        self._command_python = command_python

    def start(self) -> None:
        if self._spec.os not in (None, interpreters.host_os()):
            raise UnavailableError(
                f"it needs a {self._spec.os} machine, and this is {interpreters.host_os()}"
            )
        self._python = self._command_python or self._interpreter(self._spec.python)
        self._guest = cache.guest()

    def revive(self) -> bool:
        return False

    def launch(self) -> Channel:
        return PipeChannel([self._python, *SUPERVISOR_OPTIONS, str(self._guest / "supervise.py")], os.environ)

    def opening(self) -> Opening:
        return Opening(sandbox=wanted_sandbox(self._spec.access))

    def put(self, folder: Path, files: Sequence[str]) -> str:
        return str(folder.resolve())

    def install(self, wanted: Packages, facts: Greeting, build: Builder) -> Toolset:
        if self._command_python:
            site = packages.folder_of(wanted, facts, self._tools, build, foreign=False)
            return Toolset(packages=str(site), site=site)
        python = packages.virtual_environment(wanted, facts, self._tools, build)
        return Toolset(python=str(python), site=packages.site_of(python))

    def close(self) -> None:
        pass

    def _interpreter(self, wanted: str | None) -> str:
        if wanted is None:
            return sys.executable
        if is_version(wanted):
            return interpreters.find_installed(wanted) or str(interpreters.conda_python(wanted, self._tools))
        found = interpreters.find_program(str(Path(wanted).expanduser()))
        if found is None:
            raise UnavailableError(
                f"there is no Python at {wanted}; give a version, such as local:3.12, or a path"
            )
        return str(Path(found).absolute())
