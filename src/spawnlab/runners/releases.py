"""Lists a package's releases and fetches one's source, from an index or from a folder of files."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.files import read_text
from spawnlab.project.package_sources import own_source
from spawnlab.project.requirement_lines import allows
from spawnlab.project.requirements import package_in
from spawnlab.runners.index_settings import IndexSettings

if TYPE_CHECKING:
    import requests
    from pypi_simple import ProjectPage

_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_TIMEOUT = 60
_RETRIES = 3


@dataclass(frozen=True)
class File:
    name: str
    address: str
    is_yanked: bool = False
    python: str = ""


@dataclass(frozen=True)
class Release:
    version: Version
    is_yanked: bool
    pythons: tuple[str, ...]  # what each of its files requires; "" for any
    sdist: File | None = None

    def runs_on(self, python: str) -> bool:
        return any(allows(condition, python) for condition in self.pythons)


def releases(package: str, settings: IndexSettings, base: Path) -> list[Release]:
    """The oldest first. As for uv, only the first index that has the package counts."""
    name = canonicalize_name(package)
    if (source := own_source(base, name)) != name:
        raise HarnessError(f"the project takes {name} from {source}, and so from no index")
    own = [address for line, address in settings.by_requirement if package_in(line) == name]
    indexed = (_by_version(name, _project_files(index, name, base)) for index in own or settings.indexes)
    found = next(filter(None, indexed), {})
    for place in () if own else settings.links:
        for version, files in _by_version(name, _files_at(place, base)).items():
            found.setdefault(version, []).extend(files)
    return [
        Release(
            version,
            all(file.is_yanked for file in files),
            tuple(sorted({file.python for file in files})),
            next((file for file in files if not file.name.endswith(".whl")), None),
        )
        for version, files in sorted(found.items())
    ]


def download(sdist: File, folder: Path) -> Path:
    archive = folder / Path(sdist.name).name
    if _is_remote(sdist.address):
        archive.write_bytes(_get(sdist.address, is_optional=False).content)
    else:
        shutil.copyfile(_path(sdist.address, folder), archive)
    return archive


def _project_files(index: str, name: str, base: Path) -> list[File]:
    """An index may also be flat, and so may have its files at the top."""
    nested = _files_at(f"{index.rstrip('/')}/{name}/", base)
    return nested or ([] if _is_remote(index) else _files_at(index, base))


def _by_version(name: str, files: Iterable[File]) -> dict[Version, list[File]]:
    found: dict[Version, list[File]] = {}
    for file in files:
        parse = parse_wheel_filename if file.name.endswith(".whl") else parse_sdist_filename
        try:
            owner, version, *_ = parse(file.name)
        except ValueError:
            log.debug("%s is neither a wheel nor a source package", file.name)
            continue
        if owner == name:
            found.setdefault(version, []).append(file)
    return found


def _is_remote(place: str) -> bool:
    return place.startswith(("http://", "https://"))


def _path(place: str, base: Path) -> Path:
    return base / (url2pathname(urlsplit(place).path) if place.startswith("file:") else place)


def _files_at(place: str, base: Path) -> list[File]:
    from pypi_simple import ProjectPage, UnsupportedRepoVersionError

    try:
        if _is_remote(place):
            response = _get(place, is_optional=True)
            return _listed(ProjectPage.from_response(response, "")) if response.ok else []
        path = _path(place, base).absolute()
        page = path / "index.html" if path.is_dir() else path
        listed = _listed(ProjectPage.from_html("", read_text(page), page.as_uri())) if page.is_file() else []
    except (ValueError, UnsupportedRepoVersionError):
        raise HarnessError(
            f"cannot list the releases at {_public(place)}: its answer is not a list of files"
        ) from None
    return listed or ([File(file.name, str(file)) for file in path.iterdir()] if path.is_dir() else [])


def _listed(page: ProjectPage) -> list[File]:
    """As for pip, a file's name is the end of its address, whatever the link says."""
    return [
        File(
            unquote(urlsplit(one.url).path).rpartition("/")[2],
            one.url,
            one.is_yanked,
            one.requires_python or "",
        )
        for one in page.packages
    ]


def _get(address: str, is_optional: bool) -> requests.Response:
    """requests takes a login from the address or from ~/.netrc, and keeps it from where a redirect leads."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        _RETRIES, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False
    )
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            response = session.get(
                address, headers={"Accept": _ACCEPT} if is_optional else {}, timeout=_TIMEOUT
            )
    except requests.RequestException as error:
        why = str(error).replace(address, _public(address))
    else:
        if response.ok or (is_optional and response.status_code == 404):
            return response
        hint = "; put the login in its address, or in ~/.netrc" if response.status_code in (401, 403) else ""
        why = f"{response.status_code} {response.reason}{hint}"
    raise HarnessError(
        f"cannot {'list the releases at' if is_optional else 'fetch'} {_public(address)}: {why}"
    )


def _public(address: str) -> str:
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
