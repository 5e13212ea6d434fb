"""What `bisect` varies: the release of a package, or the Python."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from packaging.version import InvalidVersion, Version

from spawnlab.config.versions import fits, is_version
from spawnlab.errors import UnavailableError, UsageError
from spawnlab.model import Outcome, Results, release
from spawnlab.project.requirement_lines import extras_of, lines_of, name_of, normalised
from spawnlab.project.requirements import all_lines, included_file, words
from spawnlab.results.bisection import PYTHON
from spawnlab.runners.index_settings import index_option, index_settings
from spawnlab.runners.releases import releases

PYTHONS = range(6, 16)  # from the oldest 3.x that the guest runs on, to the newest that it is tested on


@dataclass(frozen=True)
class Setting:
    """The options of `check` that differ between versions."""

    on: tuple[str, ...]
    requirements: tuple[str, ...]


class Subject(Protocol):
    name: str
    versions: list[str]  # the oldest first
    start: str | None  # the one to compare the newest with

    def setting(self, version: str) -> Setting: ...

    def why_not_try(self, version: str, pythons: Sequence[str]) -> str | None:
        """`pythons` are those of the environments, once a run has shown them."""

    def why_void(self, version: str, results: Results) -> str | None:
        """Why this check says nothing about this version, whatever its verdict."""


class PackageReleases:
    def __init__(self, package: str, first: str | None, last: str | None, given: Setting, here: Path) -> None:
        named = re.fullmatch(r"([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)(\[[\w, .-]*\])?", package, re.ASCII)
        if not named:
            raise UsageError(f"{package!r} is not a package's name; give versions with --from and --to")
        self.name = normalised(named[1])
        low, high = _version("--from", first), _version("--to", last)
        if low and high and low >= high:
            raise UsageError(f"--from {first} must be older than --to {last}")
        lines = [line for one in given.requirements for line in self._spelt_out(one, here)]
        own = [line for line in lines if name_of(line) == self.name]
        settings = index_settings([self.name, *all_lines(lines, here)], here)
        self._given = replace(given, requirements=tuple(one for one in lines if one not in own))
        extras = sorted({extra for line in (package, *own) for extra in extras_of(line)})
        self._requirement = self.name + (f"[{','.join(extras)}]" if extras else "")

        known = releases(self.name, settings, here)
        if not known:
            places = ", ".join([*settings.indexes, *settings.links]) or "any index, since none is set"
            raise UsageError(f"{self.name} has no release at {places}")
        pinned = _pinned(own)
        self._asked_for = {low, high, pinned}
        has_final = any(not one.version.is_prerelease for one in known)
        self._releases = {
            str(one.version): one
            for one in known
            if (low or one.version) <= one.version <= (high or one.version)
            and (not one.version.is_prerelease or not has_final or one.version in self._asked_for)
        }
        self.versions = list(self._releases)
        if len(self.versions) < 2:
            span = f"its releases go from {known[0].version} to {known[-1].version}"
            raise UsageError(f"{self.name} has fewer than two releases to compare in this range; {span}")
        starts = (name for name, one in self._releases.items() if low or one.version == pinned)
        self.start = next(starts, None)

    def setting(self, version: str) -> Setting:
        return replace(
            self._given, requirements=(f"{self._requirement}=={version}", *self._given.requirements)
        )

    def why_not_try(self, version: str, pythons: Sequence[str]) -> str | None:
        one = self._releases[version]
        if one.is_yanked and one.version not in self._asked_for:
            return "yanked"
        return None if all(map(one.runs_on, pythons)) else f"needs Python {one.pythons[0]}"

    def why_void(self, version: str, results: Results) -> str | None:
        for cell in results.cells:
            if cell.outcome is Outcome.NOT_RUN:  # and so it would be for every release
                raise UnavailableError(f"{cell.environment.name}: {cell.reason}")
            installed = cell.packages.get(self.name)
            if installed and Version(installed).public != Version(version).public:
                raise UsageError(
                    f"{self.name} {version} was asked for, but {installed} was installed; an override or a source "
                    "in uv's settings decides that, so take it out for the search"
                )
        return None

    def _spelt_out(self, requirement: str, here: Path) -> list[str]:
        """A file that names the package is replaced by its lines, so that its pin can be left out."""
        file = included_file(requirement)
        is_naming = any(name_of(line) == self.name for line in all_lines([requirement], here))
        if not (file and is_naming and words(requirement)[0] in ("-r", "--requirement")):
            return [requirement]
        return [index_option(line) or line for line in lines_of(here / file, here)]


class PythonVersions:
    """Minor versions, or the patch releases of one: a fix goes to several minors at once."""

    name = PYTHON

    def __init__(self, first: str | None, last: str | None, given: Setting) -> None:
        self._given = replace(given, on=tuple(map(_template, given.on or ["local"])))
        for option, text in (("--from", first), ("--to", last)):
            if text is not None and not (is_version(text) and (3, PYTHONS[0]) <= release(text) < (4,)):
                raise UsageError(
                    f"{option} {text!r} is not a Python version from 3.{PYTHONS[0]} on, such as 3.12"
                )
        low, high = release(first or f"3.{PYTHONS[0]}"), release(last or f"3.{PYTHONS[-1]}")
        if low[1] == high[1] and high[2:]:
            numbers = [(*low[:2], patch) for patch in range(low[2] if low[2:] else 0, high[2] + 1)]
        else:
            numbers = [low, *((3, minor) for minor in range(low[1] + 1, high[1])), high] * (low[1] < high[1])
        if len(numbers) < 2:
            raise UsageError(
                "--from must be older than --to; for patch releases, give one in --to, as in 3.14.8"
            )
        self.versions = [".".join(map(str, number)) for number in numbers]
        self.start = self.versions[0] if first else None

    def setting(self, version: str) -> Setting:
        return replace(self._given, on=tuple(one.replace("{python}", version) for one in self._given.on))

    def why_not_try(self, version: str, pythons: Sequence[str]) -> str | None:
        return None

    def why_void(self, version: str, results: Results) -> str | None:
        for cell in results.cells:
            python = ".".join(re.findall(r"\d+", cell.environment.python or "")[:3])
            if cell.outcome.is_verdict and python and not fits(python, version):
                return (
                    f"the command ran on Python {python}; begin it with `python`, or install it with --with"
                )
        return None


def _template(environment: str) -> str:
    if "{python}" in environment:
        return environment
    runner, _, detail = environment.partition(":")
    if runner in ("local", "wine") and (not detail or is_version(detail)):
        return f"{runner}:{{python}}"
    raise UsageError(
        f"--on {environment} has one Python; give local, wine, or a name with {{python}} in it, "
        "such as docker:python:{python}-slim"
    )


def _version(option: str, text: str | None) -> Version | None:
    try:
        return None if text is None else Version(text)
    except InvalidVersion:
        raise UsageError(f"{option} {text!r} is not a version, such as 2.31.0") from None


def _pinned(requirements: Sequence[str]) -> Version | None:
    pins = (re.search(r"==\s*([\w.!+-]+)\s*(;|$)", line) for line in requirements)
    return next((_version("the pin", pin[1]) for pin in pins if pin), None)
