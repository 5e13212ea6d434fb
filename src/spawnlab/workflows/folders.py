"""Where each run of `check` happens: the first local one in the user's folder, and all others in copies of it."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spawnlab.model import EnvironmentSpec, Files
from spawnlab.project.files import project_files
from spawnlab.project.snapshot import Snapshot
from spawnlab.runners import cache


class Folders:
    """The runs must come one after another."""

    def __init__(self, root: Path, specs: list[EnvironmentSpec]) -> None:
        self._root = root.resolve()
        has_local = any(spec.runner == "local" for spec in specs)
        travels = any(spec.runner != "local" for spec in specs)
        self._travelling = tuple(project_files(self._root)) if travels else ()
        self._snapshot = (
            Snapshot(self._root, [Path(tempfile.gettempdir()), cache.root()]) if has_local else None
        )
        self._has_run_in_place = False

    @contextmanager
    def for_run(self, spec: EnvironmentSpec) -> Iterator[Files]:
        snapshot = self._snapshot
        if snapshot is None or spec.runner != "local":
            yield Files(snapshot.first_state.folder if snapshot else self._root, names=self._travelling)
        elif not self._has_run_in_place:
            self._has_run_in_place = True
            yield Files(self._root, in_place=True, linked_files=snapshot.first_state.linked_files)
        else:
            with snapshot.fresh_copy() as copy:
                yield Files(copy.folder, in_place=True, original=self._root, linked_files=copy.linked_files)

    def spoilt_files(self) -> list[str]:
        return self._snapshot.spoilt_files() if self._snapshot else []

    def close(self) -> None:
        if self._snapshot:
            self._snapshot.close()
