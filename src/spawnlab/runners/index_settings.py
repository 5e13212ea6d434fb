"""Where packages come from: where uv is told to look, or else where pip is."""

from __future__ import annotations

import configparser
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spawnlab.errors import HarnessError, InputError
from spawnlab.files import read_text
from spawnlab.runners.tools import Tools, last_words

_PYPI = "https://pypi.org/simple"
_LONG = {"-i": "--index-url", "-f": "--find-links"}
_OPTIONS = ("--index-url", "--default-index", "--extra-index-url", "--index", "--find-links", "--no-index")


@dataclass(frozen=True)
class IndexSettings:
    indexes: tuple[str, ...]  # in the order that uv tries them
    links: tuple[str, ...]  # folders and pages of files
    options: tuple[str, ...] = ()  # pip's settings, which an install by uv must be told


def index_settings(requirement_lines: Iterable[str], base: Path) -> IndexSettings:
    given = [option for line in requirement_lines if (option := index_option(line))]
    own = _as_uv_sees(given, base)
    from_pip = tuple(_pip_options()) if own == IndexSettings((_PYPI,), ()) and not given else ()
    if not from_pip:
        return own
    told = _as_uv_sees(from_pip, base)
    return IndexSettings(told.indexes, told.links, from_pip)


def index_option(line: str) -> str | None:
    """A line of a requirements file as one word of uv's command line, if it says where to look."""
    found = re.fullmatch(r"(-[if]|--[a-z-]+)[\s=]*(.*)", line)
    if not found or (name := _LONG.get(found[1], found[1])) not in _OPTIONS:
        return None
    return f"{name}={found[2]}" if found[2] else name


def _as_uv_sees(options: Sequence[str], base: Path) -> IndexSettings:
    """uv has no command that prints its settings, but it puts these at the top of a lock of nothing."""
    from uv import find_uv_bin

    with tempfile.TemporaryDirectory(prefix="spawnlab-") as scratch:
        nothing, lock = Path(scratch, "nothing.in"), Path(scratch, "lock.txt")
        nothing.touch()
        emit = ["--no-header", "--emit-index-url", "--emit-find-links", "--output-file", str(lock)]
        command = [find_uv_bin(), "--quiet", "--color=never", "pip", "compile", "--python", sys.executable]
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
    else:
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
