"""Reads pip's requirements as far as spawnlab must: which are paths, and which include other files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spawnlab.files import read_text
from spawnlab.model import Packages

_OPTION = re.compile(r"(-[rce]|--[a-z-]+)[\s=]*(.*)")
_INCLUDES = ("-r", "-c", "--requirement", "--constraint")
_PATH = re.compile(r"[.~/]|[^-:;@][^:;@]*[/\\]|[A-Za-z]:[/\\]|[^:]*\.(whl|zip|gz)$")
_MAX_DEPTH = 10


def words(requirement: str) -> list[str]:
    """An option and its value, or else the requirement whole."""
    option = _OPTION.fullmatch(requirement)
    return [word for word in option.groups() if word] if option else [requirement]


def included_file(requirement: str) -> str | None:
    first, *rest = words(requirement)
    return rest[0] if first in _INCLUDES and rest else None


def path_in(requirement: str) -> str | None:
    """The folder or archive that a requirement names, if it names one."""
    text = re.sub(r"^(-e|--editable)[\s=]*|\[[\w, -]*\]$", "", requirement)
    return text if _PATH.match(text) else None


def normalised(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def package_in(requirement: str) -> str | None:
    """The normalised name of the package that a requirement names, unless it is a path or an option."""
    named = re.match(r"([A-Za-z0-9][\w.-]*)\s*($|[\[<>=!~;@(])", requirement)
    return normalised(named[1]) if named else None


def all_lines(requirements: Sequence[str], base: Path, depth: int = 0) -> Iterator[str]:
    """With those of the files that they include."""
    for line in requirements:
        yield line
        name = included_file(line)
        if name and (base / name).is_file() and depth < _MAX_DEPTH:
            inner = [re.sub(r"(^|\s)#.*", "", text).strip() for text in read_text(base / name).splitlines()]
            yield from all_lines(inner, (base / name).parent, depth + 1)


def local_paths(packages: Packages) -> list[Path]:
    texts = filter(None, map(path_in, all_lines(packages.requirements, packages.base)))
    return [path.resolve() for text in texts if (path := packages.base / Path(text).expanduser()).exists()]
