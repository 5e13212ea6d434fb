"""`--package`: a release's source, unpacked in the cache."""

from __future__ import annotations

import shutil
import tarfile
import zipfile
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from spawnlab.errors import HarnessError, UsageError
from spawnlab.project.requirements import normalised
from spawnlab.runners import cache
from spawnlab.runners.index_settings import index_settings
from spawnlab.steps.progress import Observer

if TYPE_CHECKING:
    from spawnlab.runners.releases import Release


def source_of(requirement: str, here: Path, observer: Observer) -> Path:
    """Returns the folder of the newest release that fits. A pinned one that is there already needs no index."""
    from spawnlab.runners.releases import download

    wanted = _Wanted(requirement, here)

    def unpack(folder: Path) -> None:
        release = wanted.release
        if release.sdist is None:
            raise UsageError(
                f"--package {requirement}: {release.version} has no source package, and so no tests"
            )
        observer.note(f"Fetching {release.sdist.name}")
        _unpack(download(release.sdist, folder), folder / "source")

    entry = f"sources/{wanted.name}-{cache.digest([wanted.version, *wanted.settings.addresses])}"
    folder = cache.installation(entry, unpack) / "source"
    tops = list(folder.iterdir())
    return tops[0] if len(tops) == 1 and tops[0].is_dir() else folder


def version_of(requirement: str, here: Path) -> str:
    """Returns the version that `source_of` would fetch."""
    return _Wanted(requirement, here).version


class _Wanted:
    """The release that a requirement asks for. The index is asked only for what the requirement does not say."""

    def __init__(self, requirement: str, here: Path) -> None:
        from packaging.requirements import InvalidRequirement, Requirement

        try:
            wanted = Requirement(requirement)
        except InvalidRequirement:
            wanted = None
        if wanted is None or wanted.url:
            problem = "is not a name with a version, such as 'pebble==5.2.3'"
            raise UsageError(f"--package {requirement!r} {problem}")
        self.name, self.settings = normalised(wanted.name), index_settings([wanted.name], here)
        self._text, self._here, self._specifier = requirement, here, wanted.specifier
        self._pin = next(
            (one.version for one in wanted.specifier if one.operator == "==" and "*" not in one.version), None
        )

    @property
    def version(self) -> str:
        return self._pin or str(self.release.version)

    @cached_property
    def release(self) -> Release:
        from spawnlab.runners.releases import releases

        listed = releases(self.name, self.settings, self._here)
        known = {one.version: one for one in listed if self._pin or not one.is_yanked}
        fitting = list(self._specifier.filter(known))
        if not fitting:
            places = ", ".join(self.settings.indexes + self.settings.links)
            raise UsageError(f"--package {self._text}: no such release at {places}")
        return known[max(fitting)]


def indexes_of(here: Path, fetched: Path) -> list[str]:
    """Returns the options by which a release takes its dependencies from where it came itself."""
    settings = index_settings([], here)
    if settings == index_settings([], fetched):
        return []
    *first, last = settings.indexes or ("",)
    options = [*(f"--index={one}" for one in first), f"--default-index={last}" if last else "--no-index"]
    return [*options, *(f"--find-links={one if '://' in one else here / one}" for one in settings.links)]


def _unpack(archive: Path, folder: Path) -> None:
    if not hasattr(tarfile, "data_filter"):
        raise HarnessError("--package needs Python 3.11.4 or later, which can unpack an archive safely")
    try:
        if zipfile.is_zipfile(archive):
            shutil.unpack_archive(archive, folder, "zip")
        else:
            with tarfile.open(archive) as source:
                source.extractall(folder, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise HarnessError(f"{archive.name} cannot be unpacked: {error}") from None
    archive.unlink()
