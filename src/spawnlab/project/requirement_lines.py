"""Single requirements: what they name, and whether they are valid."""

from __future__ import annotations

import os
import re
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import InputError
from spawnlab.files import read_text
from spawnlab.project.requirements import included_file, path_in, words

_NAME = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*($|[<>=!~;@(])")


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_of(requirement: str) -> str | None:
    """None for a path, a URL or an option."""
    found = _NAME.match(requirement)
    return normalised(found[1]) if found and not requirement.endswith((".whl", ".zip", ".gz")) else None


def extras_of(requirement: str) -> list[str]:
    found = re.match(r"[^;@\[]*\[([^\]]*)\]", requirement)
    return [normalised(name) for name in re.findall(r"[\w.-]+", found[1])] if found else []


def mistake_in(requirement: str) -> str | None:
    if (
        requirement.startswith("-")
        or re.search(r"://|\$\{", requirement)
        or path_in(requirement.partition(";")[0].strip())
    ):
        return None  # the installer judges those
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        Requirement(requirement)
    except InvalidRequirement:
        return f"holds {requirement[:80]!r}, which is not a pip requirement, such as 'numpy==2.2.1'"
    return None


def allows(condition: str, python: str) -> bool:
    """Returns whether a Python meets a package's `Requires-Python`."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return SpecifierSet(condition).contains(python, prereleases=True)
    except InvalidSpecifier:  # old releases have such as >=3.6.*
        log.debug("%r is no condition, so the installer decides", condition)
        return True


def moved(requirement: str, start: Path, new_start: Path) -> str:
    """The same requirement, for paths that start at another folder."""
    path = included_file(requirement) or path_in(requirement)
    if start == new_start or not path or not (start / path).exists():
        return requirement
    before, _, after = requirement.rpartition(path)
    return f"{before}{(start / path).resolve()}{after}"


def lines_of(file: Path, root: Path, above: tuple[Path, ...] = ()) -> list[str]:
    """A requirements file with those that it includes, less comments and hashes. Paths start at `root`."""
    found = []
    begun = ""
    for number, text in enumerate([*read_text(file).split("\n"), ""], 1):
        begun += re.sub(r"(^|\s)#.*", "", text).strip()
        if begun.endswith("\\"):
            begun = begun[:-1] + " "
            continue
        line, begun = re.sub(r"\s+--(hash|config-settings)[= ].*", "", begun).strip(" ;"), ""
        included = included_file(line)
        if included and "://" not in included:
            inner = file.parent / included
            if not inner.is_file():
                raise InputError(file, number, f"includes {included}, which does not exist")
            if words(line)[0] in ("-c", "--constraint"):
                found.append(f"-c {Path(os.path.relpath(inner, root)).as_posix()}")
            elif inner.resolve() not in above:
                found += lines_of(inner, root, (*above, file.resolve()))
        elif line and line != "--require-hashes":
            if mistake := mistake_in(line):
                raise InputError(file, number, mistake)
            found.append(line)
    return found
