"""Finds the Python processes of a run that the probe could not load into."""

import os
import re

from .. import origins, protocol
from ..probe import cpython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Iterable, List

_PYTHON = r"(?:^|\s)(?!-)(?:\S*[/\\])?(?:python|pypy)[\d.]*t?(?:\.exe)?\"?"
_IGNORES_THE_PROBE = re.compile(_PYTHON + r"(?:\s+-(?:[WX]\s*\S+|[bBdOPqRsuvx]+))*\s+-[bBdOPqRsuvx]*[IES]")
_INSTALLS = re.compile(
    r" -\w*m (pip|ensurepip|venv|virtualenv)\b"
)  # which runs none of the project's processes
_MAX_COMMANDS = 20
_MAX_SHOWN = 200


class Unobserved:
    def __init__(self) -> None:
        self._commands: "Dict[str, None]" = {}

    def hear(self, event: protocol.Event) -> None:
        if isinstance(event, protocol.Launched) and _IGNORES_THE_PROBE.search(event.command):
            self._add(event.command)

    def look_at(self, pids: "Iterable[int]") -> None:
        """For those that no Python has started. It sees only what lives for long enough, and only on Linux."""
        for pid in pids:
            try:
                program = os.readlink("/proc/%d/exe" % pid)
                command, variables = _read(pid, "cmdline").replace("\0", " ").strip(), _read(pid, "environ")
            except OSError:
                continue  # it has just ended
            is_python = re.search(_PYTHON + "$", program) and not cpython.is_resource_tracker(command)
            if (
                is_python
                and command
                and (origins.BOOT not in variables or _IGNORES_THE_PROBE.search(command))
            ):
                self._add(command)

    def commands(self) -> "List[str]":
        return list(self._commands)

    def _add(self, command: str) -> None:
        command = " ".join(command.split())
        if len(self._commands) < _MAX_COMMANDS and not _INSTALLS.search(command):
            # Cut between words, so that no secret is cut in half and escapes its mask.
            shown = (
                command if len(command) <= _MAX_SHOWN else command[:_MAX_SHOWN].rpartition(" ")[0] + " ..."
            )
            self._commands[shown] = None


def _read(pid: int, name: str) -> str:
    with open("/proc/%d/%s" % (pid, name), "rb") as file:
        return os.fsdecode(file.read())
