"""Which installed packages are the user's own code."""

from __future__ import annotations

from pathlib import Path

from spawnlab.model import Packages
from spawnlab.project.layout import SOURCE_FOLDERS
from spawnlab.project.requirements import local_paths


def own_packages(root: Path, packages: Packages) -> tuple[str, ...]:
    """The top-level names that the project, or a folder among its requirements, has the source of."""
    projects = [root, *(path for path in local_paths(packages) if path.is_dir())]
    names = set()
    for project in projects:
        names.update(_importable(project, needs_init=True))
        for name in SOURCE_FOLDERS:
            if (project / name).is_dir():
                names.update(_importable(project / name, needs_init=False))
    return tuple(sorted(filter(str.isidentifier, names))[:500])


def _importable(folder: Path, needs_init: bool) -> set[str]:
    modules = {file.stem for file in folder.glob("*.py")}
    return modules | {file.parent.name for file in folder.glob("*/__init__.py" if needs_init else "*/*.py")}
