"""Where packages come from: where the project says, where uv is told to look, or else where pip is."""

from __future__ import annotations

import configparser
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spawnlab.errors import HarnessError, InputError
from spawnlab.files import read_text
from spawnlab.project.package_sources import PUBLIC, Indexes, declared_indexes
from spawnlab.project.requirements import package_in
from spawnlab.runners.tools import Tools, last_words
from spawnlab.runners.uv_program import uv_for

_PYPI = "https://pypi.org/simple"
_LONG = {"-i": "--index-url", "-f": "--find-links"}
_OPTIONS = ("--index-url", "--default-index", "--extra-index-url", "--index", "--find-links", "--no-index")


@dataclass(frozen=True)
class IndexSettings:
    indexes: tuple[str, ...]  # in the order that uv tries them
    links: tuple[str, ...]  # folders and pages of files
    options: tuple[str, ...] = ()  # what an install by uv must be told: pip's settings, and the project's
    by_requirement: tuple[tuple[str, str], ...] = ()  # those that must come from one index, with its address
    addresses: tuple[str, ...] = ()  # all that are set, also those that --no-index has switched off


def index_settings(
    requirement_lines: Iterable[str], base: Path, projects: Iterable[Path] = ()
) -> IndexSettings:
    """`projects` are the folders that are installed, besides `base`, whose own sources count too."""
    lines = list(requirement_lines)
    given = [option for line in lines if (option := index_option(line))]
    settings = _as_uv_sees(given, base)
    from_pip = list(_pip_options())
    if from_pip and (_as_uv_sees([], base) if given else settings) != IndexSettings((_PYPI,), ()):
        from_pip = []  # uv has settings of its own
    if any(option.startswith(("--index-url", "--default-index", "--no-index")) for option in given):
        from_pip = [option for option in from_pip if not option.startswith("--index-url")]
    addresses = [*settings.indexes, *settings.links, *(one for one in from_pip if one != "--no-index")]
    if "--no-index" in (*from_pip, *given):  # uv refuses it beside an index
        from_pip = [option for option in from_pip if "index-url=" not in option]
        given = [option for option in given if option.startswith(("--no-index", "--find-links"))]
    if from_pip:
        settings = replace(_as_uv_sees([*given, *from_pip], base), options=tuple(from_pip))
    for project in dict.fromkeys([base.resolve(), *projects]):
        declared = declared_indexes(project, lines)
        addresses += [*declared.in_order, *declared.by_requirement.values()]
        if declared != Indexes() and "--no-index" not in settings.options:
            settings = _with_declared(settings, declared)
    return replace(settings, addresses=tuple(addresses))


def pinning_project(settings: IndexSettings) -> str:
    """Returns a pyproject.toml that ties requirements to their indexes. uv's command line has no way to say that."""
    addresses = list(dict.fromkeys(address for _, address in settings.by_requirement))
    sources: dict[str | None, dict[str, str]] = {}
    for line, address in settings.by_requirement:
        marker = line.partition(";")[2].strip()
        entry = f'index = "source-{addresses.index(address)}"' + (
            f", marker = {json.dumps(marker)}" if marker else ""
        )
        sources.setdefault(package_in(line), {})[marker] = f"{{{entry}}}"
    lines = ["[project]", 'name = "spawnlab-sources"', 'version = "0"']
    lines += [
        f"dependencies = {json.dumps([line for line, _ in settings.by_requirement])}",
        "[tool.uv.sources]",
    ]
    lines += [f'"{name}" = [{", ".join(entries.values())}]' for name, entries in sources.items()]
    for number, address in enumerate(addresses):
        lines += [
            "[[tool.uv.index]]",
            f'name = "source-{number}"',
            f"url = {json.dumps(address)}",
            "explicit = true",
        ]
    return "\n".join(lines)


def _with_declared(settings: IndexSettings, declared: Indexes) -> IndexSettings:
    def resolved(address: str) -> tuple[str, ...]:
        return settings.indexes if address == PUBLIC else (address,)

    if not settings.indexes and declared.in_order == (PUBLIC,):
        return settings
    *first, last = indexes = tuple(
        dict.fromkeys(one for address in declared.in_order for one in resolved(address))
    )
    options = [f"--index={address}" for address in first] + [f"--default-index={last}"]
    options += [option for option in settings.options if option.startswith("--find-links")]
    pinned = [(line, resolved(address)[-1]) for line, address in declared.by_requirement.items()]
    return IndexSettings(indexes, settings.links, tuple(options), (*settings.by_requirement, *pinned))


def index_option(line: str) -> str | None:
    """A line of a requirements file as one word of uv's command line, if it says where to look."""
    found = re.fullmatch(r"(-[if]|--[a-z-]+)[\s=]*(.*)", line)
    if not found or (name := _LONG.get(found[1], found[1])) not in _OPTIONS:
        return None
    return f"{name}={found[2]}" if found[2] else name


def _as_uv_sees(options: Sequence[str], base: Path) -> IndexSettings:
    """uv has no command that prints its settings, but it puts these at the top of a lock of nothing."""
    with tempfile.TemporaryDirectory(prefix="spawnlab-") as scratch:
        nothing, lock = Path(scratch, "nothing.in"), Path(scratch, "lock.txt")
        nothing.touch()
        emit = ["--no-header", "--emit-index-url", "--emit-find-links", "--output-file", str(lock)]
        command = [uv_for(base), "--quiet", "--color=never", "pip", "compile", "--python", sys.executable]
        done = Tools().run([*command, *emit, *options, nothing], cwd=base)
        if done.returncode:
            raise HarnessError(f"uv cannot use its index settings: {last_words(done.stderr)}")
        settings = [line.partition(" ") for line in read_text(lock).splitlines()]

    def values(*names: str) -> tuple[str, ...]:
        return tuple(value for wanted in names for name, _, value in settings if name == wanted)

    return IndexSettings(values("--extra-index-url", "--index-url"), values("--find-links"))


def _pip_options() -> Iterator[str]:
    settings = _pip_settings()
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        yield "--no-index"
    for name in ("index-url", "extra-index-url"):
        yield from (f"--{name}={address}" for address in settings.get(name, "").split())
    for place in settings.get("find-links", "").split():
        folder = Path(place).expanduser().absolute()
        if "://" in place:
            yield f"--find-links={place}"
        elif folder.is_file() or (folder.is_dir() and any(folder.iterdir())):  # uv refuses a missing one
            yield f"--find-links={folder}"


def _pip_settings() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    for file in filter(Path.is_file, _pip_files()):
        try:
            parser.read_string(read_text(file))
        except configparser.Error:
            raise InputError(file, None, "is not a valid configuration of pip") from None
    found = [pair for name in ("global", "install") if name in parser for pair in parser.items(name)]
    found += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_") and value]
    return {name.lower().replace("_", "-"): value for name, value in found}


def _pip_files() -> list[Path]:
    """A later one wins."""
    import platformdirs

    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    folders = [platformdirs.site_config_path("pip", appauthor=False), Path("/etc")]
    if not (chosen and Path(chosen).is_file()):
        folders += [Path.home() / ".pip", Path.home() / ".config/pip"]
        folders += [platformdirs.user_config_path("pip", appauthor=False, roaming=True)]
    folders += [Path(os.environ.get("VIRTUAL_ENV") or sys.prefix)]
    return [*(folder / name for folder in folders), *([Path(chosen)] if chosen else [])]
