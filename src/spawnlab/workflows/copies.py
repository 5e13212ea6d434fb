"""Copies of the user's folder with some files replaced, so that no run of a variant happens in the folder itself."""

from __future__ import annotations

import json
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import cache as once
from pathlib import Path

from spawnlab.config.versions import is_version
from spawnlab.debug import log
from spawnlab.guest.origins import is_tool_folder
from spawnlab.model import EnvironmentSpec, Files, Job
from spawnlab.project.files import project_files
from spawnlab.project.snapshot import Copy, Snapshot
from spawnlab.runners import cache
from spawnlab.runners.tools import Tools
from spawnlab.workflows.check import Plan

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
    def __init__(self, plan: Plan) -> None:
        self._root = plan.root.resolve()
        self._import_folders = _import_folders(plan)
        self.names = tuple(dict.fromkeys([*project_files(self._root), *_named_files(plan)]))
        self._snapshot = Snapshot(self._root, [Path(tempfile.gettempdir()), cache.root()])
        self.scratch = self._snapshot.scratch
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


def leading_into_copies(plan: Plan, is_wanted: Callable[[str], bool] = lambda word: ".py" in word) -> Plan:
    """An absolute path into the user's folder would run, or install, the original."""

    def relative(word: str) -> str:
        option, equals, path = word.partition("=") if word.startswith("--") else ("", "", word)
        name = _inside(plan.root, path)
        return word if name is None else option + equals + (name if name == "." else f"./{name}")

    def moved(job: Job) -> Job:
        packages = replace(job.packages, requirements=tuple(map(relative, job.packages.requirements)))
        arguments = [relative(word) if is_wanted(word) else word for word in job.command[1:]]
        return replace(job, command=(job.command[0], *arguments), packages=packages)

    return replace(plan, jobs={setup: moved(job) for setup, job in plan.jobs.items()})


def _named_files(plan: Plan) -> Iterator[str]:
    """Those of the command line, which git may ignore."""
    paths = (str(plan.root.absolute() / word) for job in plan.jobs.values() for word in job.command[1:])
    # isfile, since a word may be too long for a path.
    return filter(None, (_inside(plan.root, path) for path in paths if os.path.isfile(path)))  # noqa: PTH113


def _import_folders(plan: Plan) -> dict[EnvironmentSpec, tuple[str, ...]]:
    """For the Pythons that the user has set up, which may have the project installed as editable."""
    folders = {}
    for setup, job in plan.jobs.items():
        python = plan.python if setup.uses_commands_python else setup.spec.python
        if setup.spec.runner == "local" and python and not is_version(python):
            folders[setup.spec] = _editable_folders(
                plan.root, str(Path(python).expanduser()), job.own_packages
            )
    return folders


def _inside(root: Path, path: str) -> str | None:
    """The name in the copies of an absolute path. None if it leads elsewhere, or into a folder that they share."""
    real, top = Path(os.path.realpath(path)), root.resolve()
    if not (Path(path).is_absolute() and real.is_relative_to(top)):
        return None
    above = [folder for folder in (real, *real.parents) if folder != top and folder.is_relative_to(top)]
    return None if any(is_tool_folder(str(folder)) for folder in above) else real.relative_to(top).as_posix()


def _editable_folders(root: Path, python: str, packages: Sequence[str]) -> tuple[str, ...]:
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
    return tuple(dict.fromkeys(filter(None, (_inside(root, folder) for folder in folders))))
