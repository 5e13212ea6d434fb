"""The environments that a project may already have, and whether one of them can run its tests."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from spawnlab.debug import log
from spawnlab.project.declarations import Project
from spawnlab.project.layout import SOURCE_FOLDERS
from spawnlab.project.requirement_lines import mistake_in, name_of, normalised

_FOLDERS = (".venv", "venv", "env", ".env")
_INTERPRETERS = ("bin/python", "Scripts/python.exe", "python.exe")


@dataclass(frozen=True)
class Existing:
    python: Path
    label: str
    is_shared: bool = False  # it serves other ends, so it is the project's only if that is installed in it


def existing_environments(root: Path) -> Iterator[Existing]:
    """An active one first, since the user chose it, unless it is shared."""
    own = {(root / name).resolve(): f"the project's {name}" for name in _FOLDERS}
    found = {}
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if os.environ.get(variable):
            folder = Path(os.environ[variable]).resolve()
            is_shared = folder not in own and (
                variable == "CONDA_PREFIX" or folder == Path(sys.prefix).resolve()
            )
            found[folder] = (own.get(folder, f"the active {variable}"), is_shared)
    found |= {folder: (label, False) for folder, label in own.items()}
    for folder, (label, is_shared) in sorted(found.items(), key=lambda entry: entry[1][1]):
        pythons = [folder / name for name in _INTERPRETERS if os.path.lexists(folder / name)]
        yield from (Existing(python, label, is_shared) for python in pythons[:1])


def why_unfit(
    project: Project, essential: Sequence[str], version: str, search_path: list[str], is_shared: bool
) -> str | None:
    """Why an interpreter with this `sys.path` cannot run the tests of the checkout, if it cannot."""
    if not project.allows_python(version):
        return f"its Python {version} is not {project.metadata.requires_python}"
    installed = {normalised(one.name or ""): one for one in metadata.distributions(path=search_path)}
    needed = {name for line in essential if (name := name_of(line)) and _applies(line, version)}
    if missing := sorted(needed - set(installed) - {project.name}):
        return f"it lacks {', '.join(missing[:3])}{', ...' * bool(missing[3:])}"
    if (project.runs_uninstalled and not is_shared) or _leads_to_checkout(project, search_path, installed):
        return None
    if project.name in installed:
        return "it holds a copy of the project, which may be stale"
    return "the project is not installed in it"


def _applies(line: str, version: str) -> bool:
    from packaging.requirements import Requirement

    marker = None if mistake_in(line) or "://" in line else Requirement(line).marker
    python = {"python_full_version": version, "python_version": version.rpartition(".")[0], "extra": ""}
    return marker is None or marker.evaluate(python)


def _leads_to_checkout(
    project: Project, search_path: list[str], installed: dict[str, metadata.Distribution]
) -> bool:
    root = project.root.resolve()
    if any(
        Path(entry).resolve() in (root, *(root / name for name in SOURCE_FOLDERS)) for entry in search_path
    ):
        return True
    for name, distribution in installed.items():
        try:
            origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        except ValueError as error:
            log.debug("the origin of %s cannot be read: %s", name, error)
            continue
        if origin.get("dir_info", {}).get("editable") and origin.get("url") == root.as_uri():
            return True
    return False
