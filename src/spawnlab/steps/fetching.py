"""`--package`: a release's source, unpacked in the cache."""

from __future__ import annotations

import shutil
import tarfile
import zipfile
from pathlib import Path

from spawnlab.errors import HarnessError, UsageError
from spawnlab.runners import cache
from spawnlab.runners.index_settings import index_settings
from spawnlab.steps.progress import Observer


def source_of(requirement: str, here: Path, observer: Observer) -> Path:
    """Returns the folder of the newest release that fits. A pinned one that is there already needs no index."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    from spawnlab.runners.releases import Release, download, releases

    try:
        wanted = Requirement(requirement)
    except InvalidRequirement:
        wanted = None
    if wanted is None or wanted.url:
        raise UsageError(f"--package {requirement!r} is not a name with a version, such as 'pebble==5.2.3'")
    name, settings = canonicalize_name(wanted.name), index_settings([wanted.name], here)
    pin = next(
        (one.version for one in wanted.specifier if one.operator == "==" and "*" not in one.version), None
    )

    def entry(version: object) -> str:
        return f"sources/{name}-{cache.digest([str(version), *settings.addresses])}"

    def newest() -> Release:
        known = {one.version: one for one in releases(name, settings, here) if pin or not one.is_yanked}
        fitting = list(wanted.specifier.filter(known))
        if not fitting:
            places = ", ".join(settings.indexes + settings.links)
            raise UsageError(f"--package {requirement}: no such release at {places}")
        return known[max(fitting)]

    chosen = None if pin else newest()

    def unpack(folder: Path) -> None:
        release = chosen or newest()
        if release.sdist is None:
            raise UsageError(
                f"--package {requirement}: {release.version} has no source package, and so no tests"
            )
        observer.note(f"Fetching {release.sdist.name}")
        _unpack(download(release.sdist, folder), folder / "source")

    folder = cache.installation(entry(chosen.version if chosen else pin), unpack) / "source"
    tops = list(folder.iterdir())
    return tops[0] if len(tops) == 1 and tops[0].is_dir() else folder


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
