"""Copies of the user's folder with some files replaced, so that no run of a variant happens in the folder itself."""

from __future__ import annotations

import json
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache as once
from pathlib import Path

from spawnlab.debug import log
from spawnlab.guest.origins import is_tool_folder
from spawnlab.model import EnvironmentSpec, Files
from spawnlab.project.files import project_files
from spawnlab.project.snapshot import Copy, Snapshot
from spawnlab.runners import cache
from spawnlab.runners.tools import Tools

FilesForRun = Callable[[EnvironmentSpec], AbstractContextManager[Files]]

# It imports none of the packages. An editable install is an entry of the path, or a finder of its own.
_WHERE_IMPORTS_LEAD = """
import importlib.util, json, os, sys
folders = list(sys.path)
for spec in filter(None, map(importlib.util.find_spec, sys.argv[1:])):
    folders += map(os.path.dirname, spec.submodule_search_locations or [spec.origin or ""])
print(json.dumps(folders))
"""


class Copies:
    def __init__(self, root: Path, import_folders: Mapping[EnvironmentSpec, tuple[str, ...]]) -> None:
        self._root = root.resolve()
        self._import_folders = import_folders
        self.names = tuple(project_files(self._root))
        self._snapshot = Snapshot(self._root, [Path(tempfile.gettempdir()), cache.root()])
        self.first_state = self._snapshot.first_state.folder

    @contextmanager
    def variant(self, files: Mapping[str, bytes]) -> Iterator[FilesForRun]:
        with ExitStack() as stack:
            # Other runners make their own copies, all of this one.
            model = once(lambda: stack.enter_context(self._with(files)).folder)

            @contextmanager
            def for_run(spec: EnvironmentSpec) -> Iterator[Files]:
                if spec.runner != "local":
                    yield Files(model(), names=tuple(dict.fromkeys([*self.names, *files])))
                    return
                with self._with(files) as copy:
                    yield Files(
                        copy.folder,
                        in_place=True,
                        original=self._root,
                        linked_files=copy.linked_files,
                        import_folders=self._import_folders.get(spec, ()),
                    )

            yield for_run

    def close(self) -> None:
        self._snapshot.close()

    @contextmanager
    def _with(self, files: Mapping[str, bytes]) -> Iterator[Copy]:
        with self._snapshot.fresh_copy() as copy:
            for name, data in files.items():
                file = copy.folder / name
                mode = stat.S_IMODE(file.stat().st_mode)
                file.unlink()  # it may be a hard link to the user's
                file.write_bytes(data)
                file.chmod(mode)
            yield copy


def inside(root: Path, path: str) -> str | None:
    """The name in the copies of an absolute path. None if it leads elsewhere, or into a folder that they share."""
    real, top = Path(os.path.realpath(path)), root.resolve()
    if not (Path(path).is_absolute() and real.is_relative_to(top)):
        return None
    above = [folder for folder in (real, *real.parents) if folder != top and folder.is_relative_to(top)]
    return None if any(is_tool_folder(str(folder)) for folder in above) else real.relative_to(top).as_posix()


def editable_folders(root: Path, python: str, packages: Sequence[str]) -> tuple[str, ...]:
    """The folders below `root` that this Python imports from, wherever it runs."""
    if not shutil.which(python):
        return ()
    answer = Tools().run(
        [python, "-E", "-B", "-c", _WHERE_IMPORTS_LEAD, *packages], cwd=Path(os.sep), timeout=30
    )
    if answer.returncode:
        log.debug("%s does not say where its imports lead: %s", python, answer.stderr)
        return ()
    folders = json.loads(answer.stdout.splitlines()[-1])  # a .pth file may print something first
    return tuple(dict.fromkeys(filter(None, (inside(root, folder) for folder in folders))))
