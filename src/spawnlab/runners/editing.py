"""Puts a patch into an installed project without building it again, which would need an index."""

from __future__ import annotations

import os
import shutil
from pathlib import Path, PurePosixPath

from spawnlab.model import Packages

Twins = dict[Path, bytes]  # new contents, by the file's path in the installation


def installed_twins(packages: Packages, installation: Path) -> Twins | None:
    """Returns the installed copies of the edited files, or None if only a build can tell. A test mostly has none."""
    patterns = ("site-packages", "Lib/site-packages", "lib/*/site-packages")
    site = next((found for pattern in patterns for found in installation.glob(pattern)), None)
    if site is None:
        return None
    twins = {}
    for name, data in packages.edits:
        source, parts = packages.base / name, PurePosixPath(name).parts
        if not (name.endswith(".py") and source.is_file()) or parts[-1] == "setup.py":
            return None
        candidates = [site.joinpath(*parts[start:]) for start in range(len(parts))]
        candidates += [site.parent / "bin" / parts[-1], installation / "bin" / parts[-1]]
        if installed := next(filter(Path.is_file, candidates), None):
            if installed.read_bytes() != source.read_bytes():
                return None  # the build has changed it on its way
            twins[installed.relative_to(installation)] = data
        elif any(file.read_bytes() == source.read_bytes() for file in site.rglob(parts[-1])):
            return None  # the build has moved it
    # Windows' scripts are programs, with their environment's path inside them.
    return None if twins and os.name == "nt" else twins


def copy_with(twins: Twins, original: Path, folder: Path) -> None:
    """Makes `folder` a copy of an installation, with these files changed."""
    shutil.copytree(
        original, folder, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".spawnlab-*")
    )
    for script in folder.glob("bin/*"):
        if not script.is_symlink() and script.is_file() and (text := script.read_bytes()).startswith(b"#!"):
            script.write_bytes(text.replace(os.fsencode(original), os.fsencode(folder)))
    for name, data in twins.items():
        (folder / name).write_bytes(data)
