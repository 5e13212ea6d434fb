"""A run's environment variables and command line."""

import errno
import os
import shutil
import sys

from .. import origins, protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional, Sequence

    from ..sandbox.base import Sandbox

_TEMPORARY = ("TMPDIR", "TEMP", "TMP")
_LEAST_ROOM = 256 * 1024  # bytes


def write_selection(request: protocol.Request, sandbox: "Sandbox") -> None:
    if request.selection:
        with open(os.path.join(sandbox.journal, protocol.SELECTION), "wb") as file:
            lines = [request.selection.kind, *request.selection.tests]
            file.write("\n".join(lines).encode("utf-8", "backslashreplace"))


def environment(request: protocol.Request, sandbox: "Sandbox") -> "Dict[str, str]":
    variables = dict(os.environ, PWD=sandbox.work)
    variables.update(
        (name, value.replace(protocol.RUN_FOLDER, sandbox.work)) for name, value in request.variables
    )
    if not (sandbox.isolates_temporary and request.files is None and variables.get("TMPDIR")):
        variables.update(dict.fromkeys(_TEMPORARY, sandbox.temporary))
    variables.pop("PYTEST_CURRENT_TEST", None)
    if sandbox.walls.copied:  # it would be written beside the real packages, or refused
        variables["PYTHONDONTWRITEBYTECODE"] = "1"
    if request.probe:
        variables.update(protocol.probe_variables(request.probe, sandbox.journal))
    if request.probe or request.packages:
        _prepend(variables, "PYTHONPATH", [origins.BOOT, request.packages])
    _prepend(variables, "PATH", _script_folders(request))
    if request.packages:
        variables["SPAWNLAB_PACKAGES"] = request.packages
    return variables


def command(request: protocol.Request, sandbox: "Sandbox", search_path: str) -> "List[str]":
    python = request.python or sys.executable
    name, *arguments = (in_the_copy(word, sandbox) for word in request.command)
    if name in ("python", "python3") and not request.command_as_given:
        return [python, *arguments]
    if os.path.dirname(name):
        # A copy has no virtual environment.
        is_here = os.path.isdir(os.path.join(sandbox.work, os.path.dirname(name)))
        return [os.path.join(sandbox.work if is_here else request.root, name), *arguments]
    # The scripts of those packages have a #! line for whichever Python installed them.
    script = os.path.join(request.packages or "", "bin", name)
    if request.packages and os.name == "nt" and os.path.isfile(script):
        return [python, script, *arguments]
    found = shutil.which(name, path=search_path)
    if found is None:
        raise OSError("the command %r is not on this environment's PATH" % name)
    return [found, *arguments]


def in_the_copy(word: str, sandbox: "Sandbox") -> str:
    """Returns a word of the command that is an absolute path as the copy has it, and any other as it is."""
    if not (sandbox.walls.copied and os.path.isabs(word)):
        return word
    above, name = os.path.split(word)
    return sandbox.walls.in_the_copy(os.path.join(os.path.realpath(above), name)) or word


def ensure_room(sandbox: "Sandbox") -> None:
    """Raises OSError if the disk has filled up, since then neither the run nor its evidence can be trusted."""
    if shutil.disk_usage(sandbox.folder).free < _LEAST_ROOM:
        raise OSError(errno.ENOSPC, "it filled up during the run")


def _script_folders(request: protocol.Request) -> "List[str]":
    home = os.path.dirname(request.python or sys.executable)
    folders = [os.path.join(request.packages, "bin")] if request.packages else []
    if not request.command_as_given:
        folders += [home, os.path.join(home, "Scripts")] if os.name == "nt" else [home]
    return folders


def _prepend(variables: "Dict[str, str]", name: str, entries: "Sequence[Optional[str]]") -> None:
    variables[name] = os.pathsep.join(filter(None, [*entries, variables.get(name)]))
