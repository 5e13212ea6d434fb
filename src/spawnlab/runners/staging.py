"""Copies of the user's projects to build in.

A build leaves folders behind, and uv would remember a patched project's wheel by the real folder's path.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from spawnlab.guest.sandbox import copying
from spawnlab.guest.scratch import Scratch
from spawnlab.guest.walls import mirrored
from spawnlab.model import Packages
from spawnlab.project import requirements
from spawnlab.project.files import project_files
from spawnlab.project.package_sources import folders_needed_by
from spawnlab.project.requirement_lines import lines_of

_VARIABLE = re.compile(r"\$\{([A-Z0-9_]+)\}")  # as pip has them


class Stage:
    """Holds each folder that the requirements name, less what git ignores, with its history and the edits."""

    def __init__(self, packages: Packages) -> None:
        self._real_base = base = packages.base.resolve()
        projects = [path for path in requirements.local_paths(packages) if path.is_dir()]
        is_related = any(path.is_relative_to(base) or base.is_relative_to(path) for path in projects)
        wanted = {*projects, *([base] if is_related else [])}
        wanted = {folder for project in wanted for folder in folders_needed_by(project)}
        self._tops = [path for path in wanted if wanted.isdisjoint(path.parents)]
        self._scratch = Scratch()
        self.folder = Path(self._scratch.path)
        self.base = self._staged(base)  # where the installer runs
        try:
            self._copy(packages.edits if is_related else ())
        except BaseException:
            self.close()
            raise

    def words(self, requirement: str) -> list[str]:
        """Returns the installer's words for a requirement, leading to the copy where there is one."""
        words, included = requirements.words(requirement), requirements.included_file(requirement)
        if included and (self._real_base / included).is_file():
            if words[0] in ("-r", "--requirement") and self._only_pip_reads(requirement):
                lines = lines_of(self._real_base / included, self._real_base)
                return [word for line in lines for word in self.words(line)]
            return [words[0], str(self._real_base / included)]  # git may ignore it
        words = [_VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[0], word) for word in words]
        given = requirements.path_in(requirement)
        path = (self._real_base / Path(given or "").expanduser()).resolve()
        if given and path.exists():
            words[-1] = words[-1].replace(given, str(self._staged(path) if path.is_dir() else path), 1)
        return words

    def close(self) -> None:
        self._scratch.close()

    def _only_pip_reads(self, requirement: str) -> bool:
        """uv refuses a semicolon with no marker after it, and fills in variables only in addresses."""
        lines = requirements.all_lines([requirement], self._real_base)
        return any(line.endswith(";") or ("${" in line and "://" not in line) for line in lines)

    def _staged(self, path: Path) -> Path:
        is_copied = any(path.is_relative_to(top) for top in self._tops)
        return Path(mirrored(str(self.folder / "copy"), str(path))) if is_copied else path

    def _copy(self, edits: tuple[tuple[str, bytes], ...]) -> None:
        entries: copying.Entries = {}
        for top in self._tops:
            entries[str(top)] = copying.FOLDER
            entries |= {str(top / name): copying.followed(str(top), name) for name in project_files(top)}
            entries |= copying.repository(str(top))  # a build may take its version from there
            if above := _repository_above(top):
                entries |= copying.repository(str(above))
        # uv looks for its settings upwards from where it runs, whether or not git ignores them.
        for folder in (self._real_base, *self._real_base.parents) if self.base != self._real_base else ():
            for name in ("uv.toml", "pyproject.toml"):
                if (folder / name).is_file():
                    entries[str(folder / name)] = copying.followed(str(folder), name)
        entries |= {str(self._real_base / name): copying.holding(data) for name, data in edits}
        if entries:
            staged = {mirrored(str(self.folder / "copy"), path): entry for path, entry in entries.items()}
            copying.Copy(str(self.folder / "copy")).update(staged)
            self.base.mkdir(parents=True, exist_ok=True)


def _repository_above(folder: Path) -> Path | None:
    """Returns the top of the repository that a project is only a part of."""
    top = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
    return top if top != folder else None
