"""Lists a package's releases, from an index that speaks the simple API or from a folder of files."""

from __future__ import annotations

import base64
import json
import netrc
import urllib.error
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser
from http.client import HTTPException
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.files import read_text
from spawnlab.runners.index_settings import IndexSettings

_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_TIMEOUT = 60
_MAX_BYTES = 256 * 1024 * 1024


@dataclass(frozen=True)
class Release:
    version: Version
    is_yanked: bool
    pythons: tuple[str, ...]  # what each of its files requires; "" for any

    def runs_on(self, python: str) -> bool:
        return any(_allows(condition, python) for condition in self.pythons)


@dataclass(frozen=True)
class _File:
    name: str
    is_yanked: bool = False
    python: str = ""


def releases(package: str, settings: IndexSettings, base: Path) -> list[Release]:
    """The oldest first. As for uv, only the first index that has the package counts."""
    name = canonicalize_name(package)
    indexed = (_by_version(name, _project_files(index, name, base)) for index in settings.indexes)
    found = next(filter(None, indexed), {})
    for place in settings.links:
        for version, files in _by_version(name, _files_at(place, base)).items():
            found.setdefault(version, []).extend(files)
    return [
        Release(
            version, all(file.is_yanked for file in files), tuple(sorted({file.python for file in files}))
        )
        for version, files in sorted(found.items())
    ]


def _project_files(index: str, name: str, base: Path) -> list[_File]:
    """An index may also be flat, and so may have its files at the top."""
    nested = _files_at(f"{index.rstrip('/')}/{name}/", base)
    return nested or ([] if _is_remote(index) else _files_at(index, base))


def _by_version(name: str, files: Iterable[_File]) -> dict[Version, list[_File]]:
    found: dict[Version, list[_File]] = {}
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


def _files_at(place: str, base: Path) -> list[_File]:
    if _is_remote(place):
        return _fetch(place)
    path = base / (urllib.request.url2pathname(urlsplit(place).path) if place.startswith("file:") else place)
    page = path / "index.html" if path.is_dir() else path
    listed = _links(read_text(page)) if page.is_file() else []
    return listed or ([_File(file.name) for file in path.iterdir()] if path.is_dir() else [])


def _fetch(address: str) -> list[_File]:
    parts = urlsplit(address)
    public = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    request = urllib.request.Request(public, headers={"Accept": _ACCEPT})
    if login := _login(address):
        # Not for wherever a redirect leads.
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(login.encode()).decode()}")
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
            body = response.read(_MAX_BYTES)
            if not response.headers.get_content_type().endswith("json"):
                return _links(body.decode("utf-8", "replace"))
        return [
            _File(str(file["filename"]), bool(file.get("yanked")), str(file.get("requires-python") or ""))
            for file in json.loads(body)["files"]
        ]
    except urllib.error.HTTPError as error:
        if error.code == 404:
            return []
        hint = "; put the login in its address, or in ~/.netrc" if error.code in (401, 403) else ""
        why = f"{error.code} {error.reason}{hint}"
    except (OSError, HTTPException) as error:
        why = str(getattr(error, "reason", error))
    except (ValueError, KeyError, TypeError):
        why = "its answer is not a list of files"
    raise HarnessError(f"cannot list the releases at {public}: {why}")


def _login(address: str) -> str | None:
    parts = urlsplit(address)
    if parts.username:
        return f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    try:
        known = netrc.netrc().authenticators(parts.hostname or "")
    except (OSError, netrc.NetrcParseError) as error:
        log.debug("no login is taken from ~/.netrc: %s", type(error).__name__)
        return None
    return f"{known[0]}:{known[2]}" if known else None


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.files: list[_File] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a" and (address := given.get("href")):
            name = unquote(address.partition("#")[0].partition("?")[0].rpartition("/")[2])
            self.files.append(_File(name, "data-yanked" in given, given.get("data-requires-python") or ""))


def _links(page: str) -> list[_File]:
    parser = _Links()
    parser.feed(page)
    return parser.files


def _allows(condition: str, python: str) -> bool:
    try:
        return SpecifierSet(condition).contains(python, prereleases=True)
    except InvalidSpecifier:
        log.debug("%r is no condition, so the installer decides", condition)
        return True
