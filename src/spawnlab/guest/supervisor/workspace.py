"""A cell's folders, environment variables and command line."""

import os
import re
import shutil
import stat
import sys
import time

from .. import origins, protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Sequence

_TEMPORARY = ("TMPDIR", "TEMP", "TMP")


class Workspace:
    def __init__(self, request: protocol.Request, folder: str) -> None:
        self._request = request
        self.folder = folder
        self._python = request.python or sys.executable
        self.journal = os.path.join(folder, "journal")
        self.temporary = os.path.join(folder, "tmp")
        self.work = request.in_place or request.prepared or os.path.join(folder, "work")
        for path in (self.journal, self.temporary, self.work):
            os.makedirs(path, exist_ok=True)
        if request.selection:
            with open(os.path.join(self.journal, protocol.SELECTION), "wb") as file:
                lines = [request.selection.kind, *request.selection.tests]
                file.write("\n".join(lines).encode("utf-8", "backslashreplace"))
        copy_files(request.root or "", request.files, self.work)
        for enclosed in request.enclosed:
            with open(self._made_room_for(enclosed.name), "wb") as file:
                file.write(enclosed.data.encode("latin-1"))
            os.chmod(file.name, 0o755 if enclosed.executable else 0o644)

    def environment(self) -> "Dict[str, str]":
        request = self._request
        variables = dict(os.environ, **protocol.probe_variables(request.probe, self.journal))
        if not (request.keep_temporary and any(map(variables.get, _TEMPORARY))):
            variables.update(dict.fromkeys(_TEMPORARY, self.temporary))
        variables.pop("PYTEST_CURRENT_TEST", None)
        if request.in_place:
            variables["PYTHONDONTWRITEBYTECODE"] = "1"
        variables["PWD"] = self.work
        if request.original:
            variables = {name: self._in_the_copy(value) for name, value in variables.items()}
        own = [os.path.normpath(os.path.join(self.work, name)) for name in request.import_folders]
        _prepend(variables, "PYTHONPATH", [origins.BOOT, request.overlay, *own])
        _prepend(variables, "PATH", self._script_folders())
        if request.overlay:
            variables["SPAWNLAB_OVERLAY"] = request.overlay
        return variables

    def command(self, variables: "Dict[str, str]") -> "List[str]":
        name, *arguments = map(self._in_the_copy, self._request.command)
        if name in ("python", "python3") and not self._request.command_as_given:
            return [self._python, *arguments]
        if os.path.dirname(name):
            # Where links take a privilege, as on Windows, a copy has no virtual environment.
            is_here = os.path.isdir(os.path.join(self.work, os.path.dirname(name)))
            folder = self.work if is_here else self._request.original or self.work
            return [os.path.join(folder, name), *arguments]
        # An overlay's scripts have a #! line for whichever Python installed them.
        script = os.path.join(self._request.overlay or "", "bin", name)
        if self._request.overlay and os.name == "nt" and os.path.isfile(script):
            return [self._python, script, *arguments]
        found = shutil.which(name, path=variables["PATH"])
        if found is None:
            raise OSError("the command %r is not on this environment's PATH" % name)
        return [found, *arguments]

    def _in_the_copy(self, text: str) -> str:
        """Paths into the user's folder lead into the copy. A virtual environment stays where it is."""
        original = self._request.original
        if not original or original == os.path.dirname(original):
            return text

        def moved(found: "Any") -> str:
            steps = (found.group(1) or "").split(os.sep)
            above = [original + os.sep.join(steps[:end]) for end in range(2, len(steps) + 1)]
            return str(
                found.group()
                if any(map(origins.is_tool_folder, above))
                else self.work + (found.group(1) or "")
            )

        return re.sub(
            r"(?<![\w.~/-])%s(%s[^\s:;'\"]*)?(?![^\s:;'\"])" % (re.escape(original), re.escape(os.sep)),
            moved,
            text,
        )

    def _script_folders(self) -> "List[str]":
        overlay, home = self._request.overlay, os.path.dirname(self._python)
        folders = [os.path.join(overlay, "bin")] if overlay else []
        if not self._request.command_as_given:
            folders += [home, os.path.join(home, "Scripts")] if os.name == "nt" else [home]
        return folders

    def _made_room_for(self, name: str) -> str:
        path: str = os.path.join(self.work, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return path


def copy_files(root: str, names: "Sequence[str]", folder: str) -> None:
    """A link is followed, so that no cell can write through it to the original."""
    made = set()
    for name in names:
        source, target = os.path.join(root, name), os.path.join(folder, name)
        mode = os.stat(source).st_mode
        above = target if stat.S_ISDIR(mode) else os.path.dirname(target)
        if above not in made:
            os.makedirs(above, exist_ok=True)
            made.add(above)
        if not stat.S_ISDIR(mode):
            shutil.copyfile(source, target)
            os.chmod(target, stat.S_IMODE(mode) | stat.S_IWUSR)


def _prepend(variables: "Dict[str, str]", name: str, entries: "Sequence[Optional[str]]") -> None:
    variables[name] = os.pathsep.join(filter(None, [*entries, variables.get(name)]))


def remove(folder: str) -> None:
    """Also what the program made read-only, and on Windows what a dying process still holds."""
    for attempt in range(5):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        for parent, folders, files in os.walk(folder):
            for path in (os.path.join(parent, name) for name in folders + files):
                try:
                    # A file may be a hard link to one of the user's; only Windows needs it writable.
                    if not os.path.islink(path) and (os.name == "nt" or os.path.isdir(path)):
                        os.chmod(path, stat.S_IRWXU)
                except OSError:
                    continue  # the next attempt shows whether it mattered
        time.sleep(0.05 * attempt)
